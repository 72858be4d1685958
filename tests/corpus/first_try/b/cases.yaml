# Model-written and model-labelled. Each witness was run against the real function.
- id: openlocationcode-encode_length
  field: geodesy
  target: openlocationcode.openlocationcode:encode
  claim: for lat in [-90, 90], lon in [-180, 180], len(f(lat, lon)) == 11
  truth: true
  why: ten digits and a plus
- id: openlocationcode-encode_valid
  field: geodesy
  target: openlocationcode.openlocationcode:encode
  claim: let ok = openlocationcode.openlocationcode.isValid, for lat in [-90, 90], lon in [-180, 180], k in {2, 4, 6, 8, 10, 11, 12}, ok(f(lat, lon, k))
  truth: true
  why: digits of the alphabet, padded to the separator
- id: openlocationcode-centre_near
  field: geodesy
  target: openlocationcode.openlocationcode:encode
  claim: let g = openlocationcode.openlocationcode.decode, for lat in [-89, 89], lon in [-179, 179], abs(g(f(lat, lon)).latitudeCenter - lat) <= 0.0000626
  truth: true
  why: half a cell of 0.000125 degrees
- id: openlocationcode-prefix
  field: geodesy
  target: openlocationcode.openlocationcode:encode
  claim: for lat in [-89, 89], lon in [-179, 179], f(lat, lon, 11)[:11] == f(lat, lon, 10)
  truth: true
  why: a longer code refines a shorter one
- id: openlocationcode-lon_range
  field: geodesy
  target: openlocationcode.openlocationcode:normalizeLongitude
  claim: for lon in [-1000, 1000], -180 <= f(lon) < 180
  truth: true
  why: whole turns are added or taken away
- id: openlocationcode-clip_idempotent
  field: geodesy
  target: openlocationcode.openlocationcode:clipLatitude
  claim: for lat in [-200, 200], f(f(lat)) == f(lat) and -90 <= f(lat) <= 90
  truth: true
  why: a clamp
- id: openlocationcode-cell_height
  field: geodesy
  target: openlocationcode.openlocationcode:decode
  claim: for code in L["[2-9C][2-9CFGHJMPQRV][2-9CFGHJMPQRVWX]{6}[+][2-9CFGHJMPQRVWX]{2}"], f(code).latitudeHi - f(code).latitudeLo == 0.000125
  truth: true
  why: 20 degrees divided by 20 four times
- id: openlocationcode-shorten_round
  field: geodesy
  target: openlocationcode.openlocationcode:shorten
  claim: let enc = openlocationcode.openlocationcode.encode, let g = openlocationcode.openlocationcode.recoverNearest, for lat in [-80, 80], lon in [-170, 170], off in [-0.2, 0.2], g(f(enc(lat, lon), lat + off, lon), lat + off, lon) == enc(lat, lon)
  truth: true
  why: digits are dropped only within 0.3 of a cell
- id: openlocationcode-cell_contains
  field: geodesy
  target: openlocationcode.openlocationcode:encode
  claim: let g = openlocationcode.openlocationcode.decode, for lat in [-90, 90], lon in [-180, 180], g(f(lat, lon)).longitudeLo <= lon <= g(f(lat, lon)).longitudeHi
  truth: false
  why: 180 is encoded as -180
  witness:
    lat: 0.0
    lon: 180.0
- id: openlocationcode-any_length
  field: geodesy
  target: openlocationcode.openlocationcode:encode
  claim: for lat in [-90, 90], lon in [-180, 180], k in [2, 15] subset Z, "+" in f(lat, lon, k)
  truth: false
  why: an odd length under 10 raises
  witness:
    lat: 0.0
    lon: 0.0
    k: 7
- id: geopy-circle_symmetric
  field: geodesy
  target: geopy.distance:great_circle.measure
  claim: for a in [-90, 90], b in [-180, 180], c in [-90, 90], l in [-180, 180], f((a, b), (c, l)) == f((c, l), (a, b)) within 1e-6
  truth: true
  why: the central angle
- id: geopy-circle_range
  field: geodesy
  target: geopy.distance:great_circle.measure
  claim: for a in [-90, 90], b in [-180, 180], c in [-90, 90], l in [-180, 180], 0 <= f((a, b), (c, l)) <= 20015.2
  truth: true
  why: at most pi times 6371.009 km
- id: geopy-circle_meridian
  field: geodesy
  target: geopy.distance:great_circle.measure
  claim: for a in [-90, 90], b in [-90, 90], lon in [-180, 180], f((a, lon), (b, lon)) == 6371.009*abs(a - b)*pi/180 within 1e-6
  truth: true
  why: an arc of a meridian
- id: geopy-geodesic_near_circle
  field: geodesy
  target: geopy.distance:geodesic.measure
  claim: let sphere = geopy.distance.great_circle, for a in [-60, 60], c in [-60, 60], l in [1, 90], f((a, 0), (c, l)) == sphere((a, 0), (c, l)).km within 0.006 relative
  truth: true
  why: the radii of curvature are within 0.56% of the mean radius
- id: geopy-destination_north
  field: geodesy
  target: geopy.distance:great_circle.destination
  claim: for lat in [-60, 60], lon in [-179, 179], km in [0, 3000], f((lat, lon), 0, km).latitude == lat + km/6371.009*180/pi within 1e-9
  truth: true
  why: due north, short of the pole
- id: geopy-miles_round
  field: geodesy
  target: geopy.units:miles
  claim: let g = geopy.units.kilometers, for x in [0, 40000], g(miles=f(kilometers=x)) == x
  truth: true
  why: divides then multiplies by 1.609344
- id: geopy-feet_metres
  field: geodesy
  target: geopy.units:feet
  claim: for x in [0, 1e5], f(meters=x) == x/0.3048
  truth: true
  why: the international foot
- id: geopy-arc_units
  field: geodesy
  target: geopy.units:degrees
  claim: for m in [0, 60], s in [0, 60], f(arcminutes=m, arcseconds=s) == m/60 + s/3600
  truth: true
  why: definition
- id: geopy-circle_half_percent
  field: geodesy
  target: geopy.distance:geodesic.measure
  claim: let sphere = geopy.distance.great_circle, for a in [-60, 60], c in [-60, 60], l in [1, 90], f((a, 0), (c, l)) == sphere((a, 0), (c, l)).km within 0.005 relative
  truth: false
  why: north-south near the equator the sphere is 0.56% long
  witness:
    a: -5.0
    c: 5.0
    l: 1.0
- id: geopy-destination_east
  field: geodesy
  target: geopy.distance:great_circle.destination
  claim: for lat in [-60, 60], lon in [-180, 180], km in [1, 1000], f((lat, lon), 90, km).longitude > lon
  truth: false
  why: the longitude wraps at the antimeridian
  witness:
    lat: 0.0
    lon: 179.0
    km: 500.0
- id: thermofeel-rh_range
  field: meteorology
  target: thermofeel:calculate_relative_humidity_percent
  claim: for t in [233, 323], td in [233, 323], assuming td <= t - 0.01, 0 < f(t, td) <= 100
  truth: true
  why: the Magnus pressure rises with temperature
- id: thermofeel-svp_rises
  field: meteorology
  target: thermofeel:calculate_saturation_vapour_pressure
  claim: for a in [233, 323], b in [233, 323], assuming a <= b, f(a) <= f(b)
  truth: true
  why: Hardy's formula has a positive log derivative
- id: thermofeel-dew_below
  field: meteorology
  target: thermofeel:calculate_dew_point_from_relative_humidity
  claim: for rh in [1, 100], t in [233, 323], f(rh, t) <= t
  truth: true
  why: the log of the humidity is not positive
- id: thermofeel-dew_round
  field: meteorology
  target: thermofeel:calculate_dew_point_from_relative_humidity
  claim: let g = thermofeel.calculate_relative_humidity_percent, for rh in [10, 100], t in [273, 313], g(t, f(rh, t)) == rh within 0.5
  truth: true
  why: two sets of Magnus constants that nearly agree
- id: thermofeel-wind_ten_metres
  field: meteorology
  target: thermofeel:scale_windspeed
  claim: for va in [0, 50], f(va, 10) == va
  truth: true
  why: the reference height
- id: thermofeel-chill_falls
  field: meteorology
  target: thermofeel:calculate_wind_chill
  claim: for t in [223, 278], a in [1.4, 22], b in [1.4, 22], assuming a <= b, f(t, a) >= f(t, b)
  truth: true
  why: the coefficient of the wind term is negative under 28 C
- id: thermofeel-humidex_rises
  field: meteorology
  target: thermofeel:calculate_humidex
  claim: for t in [293, 323], a in [273, 303], b in [273, 303], assuming a <= b, f(t, a) <= f(t, b)
  truth: true
  why: vapour pressure rises with the dew point
- id: thermofeel-globe_round
  field: meteorology
  target: thermofeel:calculate_bgt
  claim: let g = thermofeel.calculate_mrt_from_bgt, for t in [270, 315], mrt in [270, 340], va in [0.5, 15], g(t, f(t, mrt, va), va) == mrt
  truth: true
  why: the closed-form root of the same quartic
- id: thermofeel-wet_below_dry
  field: meteorology
  target: thermofeel:calculate_wbt
  claim: for t in [253, 323], rh in [5, 99], f(t, rh) <= t
  truth: false
  why: Stull's fit fails in cold dry air
  witness:
    t: 253.0
    rh: 5.0
- id: thermofeel-apparent_above
  field: meteorology
  target: thermofeel:calculate_apparent_temperature
  claim: for t in [298, 318], va in [0, 2], rh in [50, 100], f(t, va, rh) >= t
  truth: false
  why: a light wind outweighs the humidity at 25 C
  witness:
    t: 298.0
    va: 2.0
    rh: 50.0
- id: refet-pressure_falls
  field: meteorology
  target: refet.calcs:air_pressure
  claim: for a in [-400, 6000], b in [-400, 6000], assuming a <= b, f(a)[0] >= f(b)[0]
  truth: true
  why: a power of a falling positive base
- id: refet-svp_formula
  field: meteorology
  target: refet.calcs:sat_vapor_pressure
  claim: for t in [-40, 55], f(t)[0] == 0.6108*exp(17.27*t/(t + 237.3))
  truth: true
  why: Tetens's formula
- id: refet-slope_sibling
  field: meteorology
  target: refet.calcs:es_slope
  claim: let g = refet.calcs.sat_vapor_pressure, for t in [-40, 55], f(t) == 4098*g(t)[0]/(t + 237.3)^2 within 1e-4 relative
  truth: true
  why: 2503 is 4098*0.6108 rounded
- id: refet-humidity_round
  field: meteorology
  target: refet.calcs:specific_humidity
  claim: let g = refet.calcs.actual_vapor_pressure, for ea in [0.01, 7], pair in [60, 105], g(f(ea, pair), pair)[0] == ea
  truth: true
  why: inverse Moebius maps
- id: refet-sunset_mirror
  field: meteorology
  target: refet.calcs:sunset_hour_angle
  claim: for lat in [-1.5, 1.5], delta in [-0.41, 0.41], f(lat, delta) + f(-lat, delta) == pi
  truth: true
  why: one hemisphere's day is the other's night
- id: refet-ra_range
  field: meteorology
  target: refet.calcs:ra_daily
  claim: for lat in [-1.1, 1.1], doy in [1, 366] subset Z, 0 < f(lat, doy) <= 46
  truth: true
  why: outside the polar circles the sun rises, and gives at most 45 MJ
- id: refet-cloud_range
  field: meteorology
  target: refet.calcs:fcd_daily
  claim: for rs in [0, 40], rso in [1, 40], 0.05 <= f(rs, rso)[0] <= 1.0001
  truth: true
  why: the ratio is clipped to [0.3, 1]
- id: refet-wind_lower
  field: meteorology
  target: refet.calcs:wind_height_adjust
  claim: for uz in [0, 30], zw in [2.1, 20], 0 <= f(uz, zw) <= uz
  truth: true
  why: the logarithm exceeds 4.87 from 2.003 m
- id: refet-wind_two_metres
  field: meteorology
  target: refet.calcs:wind_height_adjust
  claim: for uz in [0, 30], f(uz, 2) == uz
  truth: false
  why: the factor at 2 m is 1.0002
  witness:
    uz: 5.0
- id: refet-longwave_nonneg
  field: meteorology
  target: refet.calcs:rnl_daily
  claim: for tmax in [20, 45], tmin in [0, 20], ea in [0.1, 6.5], fcd in [0.05, 1], f(tmax, tmin, ea, fcd) >= 0
  truth: false
  why: the emissivity term turns negative above 5.9 kPa
  witness:
    tmax: 45.0
    tmin: 20.0
    ea: 6.5
    fcd: 1.0
- id: ffn-drawdown_range
  field: finance
  target: ffn.core:calc_max_drawdown
  claim: for prices in [1, 1000]^n, -1 < f(prices) <= 0
  truth: true
  why: a positive price over its running peak, less 1; prices is a Series
- id: ffn-drawdown_sibling
  field: finance
  target: ffn.core:to_drawdown_series
  claim: let g = ffn.core.calc_max_drawdown, for prices in [1, 1000]^n, min(f(prices)) == g(prices)
  truth: true
  why: the same ratios; prices is a Series
- id: ffn-drawdown_scale
  field: finance
  target: ffn.core:calc_max_drawdown
  claim: for prices in [1, 1000]^n, k in [0.1, 10], f(k*prices) == f(prices) within 1e-12
  truth: true
  why: only ratios count; prices is a Series
- id: ffn-total_above_drawdown
  field: finance
  target: ffn.core:calc_total_return
  claim: let g = ffn.core.calc_max_drawdown, for prices in [1, 1000]^n, f(prices) >= g(prices)
  truth: true
  why: the peak is at least the first price; prices is a Series
- id: ffn-rebase_start
  field: finance
  target: ffn.core:rebase
  claim: for prices in [1, 1000]^n, list(f(prices))[0] == 100
  truth: true
  why: divided by the first price; prices is a Series
- id: ffn-annualize_year
  field: finance
  target: ffn.core:annualize
  claim: for r in [-0.9, 3], f(r, 365) == r within 1e-12
  truth: true
  why: an exponent of 1
- id: ffn-deannualize_round
  field: finance
  target: ffn.core:deannualize
  claim: for r in [-0.5, 1], k in {4, 12, 52, 252}, (1 + f(r, k))^k == 1 + r
  truth: true
  why: a root then a power
- id: ffn-deannualize_below
  field: finance
  target: ffn.core:deannualize
  claim: for r in [0.001, 1], k in [2, 365] subset Z, 0 < f(r, k) <= r/k
  truth: true
  why: Bernoulli's inequality
- id: ffn-annualize_finite
  field: finance
  target: ffn.core:annualize
  claim: for r in [-0.5, 10], days in [1, 3650], f(r, days) > -1
  truth: float-false
  why: 0.5^365 is lost beside 1
  witness:
    r: -0.5
    days: 1.0
- id: ffn-returns_above
  field: finance
  target: ffn.core:to_returns
  claim: for prices in [1, 1000]^n, all(r > -1 for r in f(prices))
  truth: false
  why: the first return is nan; prices is a Series
  witness:
    prices:
    - 100.0
    - 101.0
- id: coloraide-hsl_round
  field: colour
  target: coloraide.spaces.hsl:srgb_to_hsl
  claim: let g = coloraide.spaces.hsl.hsl_to_srgb, for c in [0, 1]^3, g(f(c))[0] == c[0] within 1e-9
  truth: true
  why: the CSS conversions are inverse
- id: coloraide-hsl_gamut
  field: colour
  target: coloraide.spaces.hsl:hsl_to_srgb
  claim: for h in [0, 360], s in [0, 1], l in [0, 1], 0 <= f([h, s, l])[1] <= 1
  truth: true
  why: l moves by at most min(l, 1 - l)
- id: coloraide-gamma_darkens
  field: colour
  target: coloraide.spaces.srgb:eotf_srgb
  claim: for c in [0, 1]^3, f(c)[0] <= c[0]
  truth: true
  why: the curve lies under the diagonal
- id: coloraide-oklab_round
  field: colour
  target: coloraide.spaces.oklab:xyz_d65_to_oklab
  claim: let g = coloraide.spaces.oklab.oklab_to_xyz_d65, for c in [0.01, 1]^3, g(f(c))[1] == c[1] within 1e-9
  truth: true
  why: matrices and their inverses around a cube root
- id: coloraide-lstar_rises
  field: colour
  target: coloraide.spaces.lab:y_to_lstar
  claim: for a in [0, 1], b in [0, 1], assuming a + 1e-6 <= b, f(a) < f(b)
  truth: true
  why: two rising pieces that meet
- id: coloraide-uv_round
  field: colour
  target: coloraide.util:xy_to_uv
  claim: let g = coloraide.util.uv_to_xy, for x in [0.01, 0.74], y in [0.01, 0.84], g(f([x, y]))[0] == x
  truth: true
  why: inverse projective maps
- id: coloraide-hue_range
  field: colour
  target: coloraide.util:constrain_hue
  claim: for hue in [-1000, 1000], 0 <= f(hue) < 360
  truth: true
  why: a remainder, with a guard for rounding
- id: coloraide-hwb_sum
  field: colour
  target: coloraide.spaces.hwb:hsv_to_hwb
  claim: for h in [0, 360], s in [0, 1], v in [0, 1], f([h, s, v])[1] + f([h, s, v])[2] == 1 - s*v within 1e-12
  truth: true
  why: whiteness plus blackness is what chroma leaves
- id: coloraide-gamma_round
  field: colour
  target: coloraide.spaces.srgb:eotf_srgb
  claim: let g = coloraide.spaces.srgb.inverse_eotf_srgb, for c in [0, 1]^3, g(f(c))[0] == c[0] within 1e-9
  truth: false
  why: the two thresholds of sRGB do not match
  witness:
    c:
    - 0.04045
    - 0.5
    - 0.5
- id: coloraide-saturation_range
  field: colour
  target: coloraide.spaces.hsl:srgb_to_hsl
  claim: for c in [0, 1]^3, 0 <= f(c)[1] <= 1
  truth: float-false
  why: half the chroma over its largest value; a subnormal lightness rounds down
  witness:
    c:
    - 2.5e-323
    - 0.0
    - 0.0
- id: astral-julian_ordinal
  field: astronomy
  target: astral.julian:julianday
  claim: for t in [date(1900, 1, 1), date(2100, 12, 31)], f(t) == t.toordinal() + 1721424.5 within 1e-6
  truth: true
  why: Meeus's formula counts Gregorian days
- id: astral-century_round
  field: astronomy
  target: astral.julian:julianday_to_juliancentury
  claim: let g = astral.julian.juliancentury_to_julianday, for jd in [2400000, 2500000], g(f(jd)) == jd within 1e-6
  truth: true
  why: an affine map and its inverse
- id: astral-declination_range
  field: astronomy
  target: astral.sun:sun_declination
  claim: for t in [-1, 1], abs(f(t)) <= 23.46
  truth: true
  why: at most the obliquity
- id: astral-time_equation
  field: astronomy
  target: astral.sun:eq_of_time
  claim: for t in [-1, 1], -15 <= f(t) <= 17
  truth: true
  why: from -14.5 to 16.5 minutes
- id: astral-sun_distance
  field: astronomy
  target: astral.sun:sun_rad_vector
  claim: for t in [-1, 1], 0.983 <= f(t) <= 1.017
  truth: true
  why: between perihelion and aphelion
- id: astral-moon_range
  field: astronomy
  target: astral.moon:phase
  claim: for t in [date(1950, 1, 1), date(2100, 12, 31)], 0 <= f(t) < 28
  truth: true
  why: wrapped at 28
- id: astral-refraction_range
  field: astronomy
  target: astral:refraction_at_zenith
  claim: for zenith in [0, 90], 0 <= f(zenith) <= 0.49
  truth: true
  why: 1735 arcseconds at the horizon
- id: astral-hours_floor
  field: astronomy
  target: astral:hours_to_time
  claim: for x in [0, 23.99], f(x).hour == floor(x)
  truth: true
  why: the whole part
- id: astral-julian_round
  field: astronomy
  target: astral.julian:julianday_to_datetime
  claim: let g = astral.julian.julianday, for t in [date(1900, 1, 1), date(2100, 12, 31)], f(g(t)).date() == t
  truth: false
  why: adds alpha/4 where Meeus subtracts it
  witness:
    t: 2020-01-01
- id: astral-hours_round
  field: astronomy
  target: astral:hours_to_time
  claim: let g = astral.time_to_hours, for x in [0, 23.99], g(f(x)) == x within 1e-6
  truth: false
  why: microseconds are added as millionths of an hour
  witness:
    x: 1.0001
- id: roman-round
  field: text
  target: roman:toRoman
  claim: let g = roman.fromRoman, for k in [0, 4999] subset Z, g(f(k)) == k
  truth: true
  why: the same greedy table both ways
- id: roman-alphabet
  field: text
  target: roman:toRoman
  claim: for k in [1, 4999] subset Z, f(k) in L["[MDCLXVI]+"]
  truth: true
  why: only the table's letters
- id: roman-length
  field: text
  target: roman:toRoman
  claim: for k in [1, 3999] subset Z, 1 <= len(f(k)) <= 15
  truth: true
  why: 3888 is the longest
- id: roman-no_four
  field: text
  target: roman:toRoman
  claim: for k in [1, 3999] subset Z, "IIII" not in f(k)
  truth: true
  why: four is IV
- id: roman-thousand
  field: text
  target: roman:toRoman
  claim: for k in [1, 3999] subset Z, f(k + 1000) == "M" + f(k)
  truth: true
  why: thousands come first
- id: roman-too_large
  field: text
  target: roman:toRoman
  claim: for k in [5000, 1000000] subset Z, raises(f(k), roman.OutOfRangeError)
  truth: true
  why: the range guard
- id: roman-parse_round
  field: text
  target: roman:fromRoman
  claim: let g = roman.toRoman, for s in L["M{1,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})"], g(f(s)) == s
  truth: true
  why: each number has one well-formed numeral
- id: roman-parse_range
  field: text
  target: roman:fromRoman
  claim: for s in L["(XC|XL|L?X{0,3})(IX|IV|V?I{1,3}|V)"], 1 <= f(s) <= 99
  truth: true
  why: tens and ones
- id: roman-parse_total
  field: text
  target: roman:fromRoman
  claim: for s in L["[MDCLXVI]{1,6}"], f(s) >= 1
  truth: false
  why: a malformed numeral raises
  witness:
    s: IIII
- id: roman-zero_refused
  field: text
  target: roman:toRoman
  claim: for k in [-100, 0] subset Z, raises(f(k), roman.OutOfRangeError)
  truth: false
  why: zero is written N
  witness:
    k: 0
- id: squaternion-euler_unit
  field: geometry
  target: squaternion:Quaternion.from_euler
  claim: for roll in [-3.2, 3.2], pitch in [-1.6, 1.6], yaw in [-3.2, 3.2], f(roll, pitch, yaw).magnitude == 1
  truth: true
  why: a product of unit quaternions
- id: squaternion-euler_degrees
  field: geometry
  target: squaternion:Quaternion.from_euler
  claim: for a in [-180, 180], b in [-90, 90], c in [-180, 180], f(a, b, c, degrees=True).w == f(a*pi/180, b*pi/180, c*pi/180).w within 1e-12
  truth: true
  why: the same angles
- id: squaternion-yaw_only
  field: geometry
  target: squaternion:Quaternion.from_euler
  claim: let g = squaternion.Quaternion.from_angle_axis, for t in [-3.2, 3.2], f(0, 0, t).z == g(t, [0, 0, 1]).z
  truth: true
  why: yaw is a turn about z
- id: squaternion-euler_round
  field: geometry
  target: squaternion:Quaternion.from_euler
  claim: let g = squaternion.Quaternion.to_euler, for roll in [-3, 3], pitch in [-1.5, 1.5], yaw in [-3, 3], g(f(roll, pitch, yaw))[1] == pitch within 1e-9
  truth: true
  why: away from gimbal lock
- id: squaternion-pitch_range
  field: geometry
  target: squaternion:Quaternion.to_euler
  claim: for self.w in [-1, 1], self.x in [-1, 1], self.y in [-1, 1], self.z in [-1, 1], abs(f()[1]) <= pi/2
  truth: true
  why: asin of a clamped value
- id: squaternion-rot_row
  field: geometry
  target: squaternion:Quaternion.to_rot
  claim: for self.w in [-1, 1], self.x in [-1, 1], self.y in [-1, 1], self.z in [-1, 1], f()[0][0]^2 + f()[0][1]^2 + f()[0][2]^2 == (self.w^2 + self.x^2 + self.y^2 + self.z^2)^2
  truth: true
  why: a rotation scaled by the squared norm
- id: squaternion-rot_orthogonal
  field: geometry
  target: squaternion:Quaternion.to_rot
  claim: for self.w in [-1, 1], self.x in [-1, 1], self.y in [-1, 1], self.z in [-1, 1], f()[0][0]*f()[1][0] + f()[0][1]*f()[1][1] + f()[0][2]*f()[1][2] == 0 within 1e-12
  truth: true
  why: the rows are orthogonal at any norm
- id: squaternion-axis_unit
  field: geometry
  target: squaternion:Quaternion.from_angle_axis
  claim: for angle in [-3.1, 3.1], axis in [-1, 1]^3, f(angle, axis).magnitude == 1
  truth: true
  why: normalised, and w is at least 0.02
- id: squaternion-axis_angle
  field: geometry
  target: squaternion:Quaternion.from_angle_axis
  claim: for angle in [0.1, 3], axis in [-1, 1]^3, assuming norm(axis) >= 0.1, f(angle, axis).angle == angle
  truth: false
  why: the quaternion is normalised but the axis is not
  witness:
    angle: 1.0
    axis:
    - 1.0
    - 1.0
    - 0.0
- id: squaternion-yaw_round
  field: geometry
  target: squaternion:Quaternion.from_euler
  claim: let g = squaternion.Quaternion.to_euler, for roll in [-1, 1], pitch in [-1, 1], yaw in [0, 6.28], g(f(roll, pitch, yaw))[2] == yaw within 1e-9
  truth: false
  why: a heading past pi comes back negative
  witness:
    roll: 0.0
    pitch: 0.0
    yaw: 4.0
- id: blackscholes-call_below_spot
  field: finance
  target: blackscholes:BlackScholesCall.price
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], self.q in [0, 0.05], f() <= self.S
  truth: true
  why: the first term is at most S and the second is not negative
- id: blackscholes-put_below_strike
  field: finance
  target: blackscholes:BlackScholesPut.price
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], self.q in [0, 0.05], f() <= self.K*exp(-self.r*self.T)
  truth: true
  why: no-arbitrage bound
- id: blackscholes-call_above_forward
  field: finance
  target: blackscholes:BlackScholesCall.price
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], self.q in [0, 0.05], f() >= self.S*exp(-self.q*self.T) - self.K*exp(-self.r*self.T) within 1e-9
  truth: true
  why: parity with a non-negative put
- id: blackscholes-put_delta
  field: finance
  target: blackscholes:BlackScholesPut.delta
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], self.q in [0, 0.05], -1 <= f() <= 0
  truth: true
  why: a discounted probability, negated
- id: blackscholes-call_rho
  field: finance
  target: blackscholes:BlackScholesCall.rho
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], self.q in [0, 0.05], f() >= 0
  truth: true
  why: a product of non-negative factors
- id: blackscholes-itm_formula
  field: finance
  target: blackscholes:BlackScholesCall.in_the_money
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], self.q in [0, 0.05], f() == (1 + erf((log(self.S/self.K) + (self.r - self.q - self.sigma^2/2)*self.T)/(self.sigma*sqrt(2*self.T))))/2 within 1e-9
  truth: true
  why: N(d2)
- id: blackscholes-binary_range
  field: finance
  target: blackscholes:BinaryCall.price
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], 0 <= f() <= exp(-self.r*self.T)
  truth: true
  why: a discounted probability
- id: blackscholes-black_time_value
  field: finance
  target: blackscholes:Black76Call.price
  claim: for self.F in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], f() <= max(self.F - self.K, 0) + 0.4*self.F*self.sigma*sqrt(self.T)
  truth: true
  why: time value peaks at the money, under F sigma sqrt(T/(2 pi))
- id: blackscholes-call_positive
  field: finance
  target: blackscholes:BlackScholesCall.price
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], self.q in [0, 0.05], f() > 0
  truth: float-false
  why: 1 + erf rounds to 0 far out of the money
  witness:
    self.S: 50.0
    self.K: 150.0
    self.T: 0.05
    self.r: 0.0
    self.sigma: 0.05
    self.q: 0.0
- id: blackscholes-call_theta
  field: finance
  target: blackscholes:BlackScholesCall.theta
  claim: for self.S in [50, 150], self.K in [50, 150], self.T in [0.05, 3], self.r in [0, 0.1], self.sigma in [0.05, 0.8], self.q in [0, 0.05], f() <= 0
  truth: false
  why: dividends make a deep call gain with time
  witness:
    self.S: 150.0
    self.K: 50.0
    self.T: 1.0
    self.r: 0.0
    self.sigma: 0.2
    self.q: 0.05
