# Model-written and model-labelled. Each witness was run against the real function.
- id: utm-zone_range
  field: geodesy
  target: utm:latlon_to_zone_number
  claim: for lat in [-80, 84], lon in [-180, 180], 1 <= f(lat, lon) <= 60
  truth: true
  why: the longitude is wrapped into [-180, 180)
- id: utm-central_round
  field: geodesy
  target: utm.conversion:zone_number_to_central_longitude
  claim: let g = utm.latlon_to_zone_number, for z in [1, 60] subset Z, lat in [-80, 55], g(lat, f(z)) == z
  truth: true
  why: a central meridian lies in its own zone
- id: utm-letter_hemisphere
  field: geodesy
  target: utm:latitude_to_zone_letter
  claim: for lat in [0, 84], f(lat) in {"N", "P", "Q", "R", "S", "T", "U", "V", "W", "X"}
  truth: true
  why: bands from N on are northern
- id: utm-easting_range
  field: geodesy
  target: utm:from_latlon
  claim: for lat in [-80, 84], lon in [-180, 180], 160000 <= f(lat, lon)[0] <= 840000
  truth: false
  why: the widened zone 32 reaches 6 degrees west of its meridian
  witness:
    lat: 56.0
    lon: 3.0
- id: utm-northing_range
  field: geodesy
  target: utm:from_latlon
  claim: for lat in [0, 84], lon in [-180, 180], 0 <= f(lat, lon)[1] <= 9400000
  truth: true
  why: the meridian arc to 84 degrees is 9328 km
- id: utm-mirror
  field: geodesy
  target: utm:from_latlon
  claim: for lat in [0.001, 55], lon in [-180, 180], f(lat, lon)[1] + f(-lat, lon)[1] == 10000000
  truth: true
  why: northing is odd about the false origin
- id: utm-lat_round
  field: geodesy
  target: utm:from_latlon
  claim: let g = utm.to_latlon, for lat in [0, 55], lon in [6, 11.9], g(f(lat, lon)[0], f(lat, lon)[1], 32, northern=True)[0] == lat within 1e-5
  truth: true
  why: both series are good to far under a metre inside a zone
- id: utm-central_meridian
  field: geodesy
  target: utm:to_latlon
  claim: for y in [0, 9000000], z in [1, 60] subset Z, f(500000, y, z, northern=True)[1] == 6*z - 183
  truth: true
  why: the false easting is the central meridian
- id: utm-zone_formula
  field: geodesy
  target: utm:latlon_to_zone_number
  claim: for lat in [-80, 84], lon in [-180, 179], f(lat, lon) == floor((lon + 180)/6) + 1
  truth: false
  why: Norway and Svalbard have their own zones
  witness:
    lat: 60.0
    lon: 5.0
- id: utm-lon_round
  field: geodesy
  target: utm:from_latlon
  claim: let g = utm.to_latlon, for lat in [0, 55], lon in [-179, 179], g(f(lat, lon)[0], f(lat, lon)[1], f(lat, lon)[2], f(lat, lon)[3])[1] == lon within 1e-4
  truth: true
  why: both series are good to far under a metre inside a zone
- id: pvlib-pressure_round
  field: physics
  target: pvlib.atmosphere:alt2pres
  claim: let g = pvlib.atmosphere.pres2alt, for h in [-400, 9000], g(f(h)) == h within 0.5
  truth: true
  why: the rounded constants agree to about 0.1 m
- id: pvlib-ashrae_range
  field: physics
  target: pvlib.iam:ashrae
  claim: for aoi in [-180, 180], b in [0.01, 0.2], 0 <= f(aoi, b) <= 1
  truth: true
  why: the secant is at least 1 and the result is floored at 0
- id: pvlib-martin_falls
  field: physics
  target: pvlib.iam:martin_ruiz
  claim: for x in [0, 90], y in [0, 90], a_r in [0.08, 0.25], assuming x <= y, f(x, a_r) >= f(y, a_r)
  truth: true
  why: increasing in the cosine
- id: pvlib-aoi_flat
  field: physics
  target: pvlib.irradiance:aoi
  claim: for az in [0, 360], zen in [1, 90], sun in [0, 360], f(0, az, zen, sun) == zen
  truth: true
  why: a level panel sees the zenith angle
- id: pvlib-erbs_closure
  field: physics
  target: pvlib.irradiance:erbs
  claim: for ghi in [0, 1200], zenith in [0, 90], doy in [1, 365] subset Z, f(ghi, zenith, doy)["dhi"] + f(ghi, zenith, doy)["dni"]*cos(zenith*pi/180) == ghi
  truth: true
  why: the direct part is defined as the remainder
- id: pvlib-wind_cools
  field: physics
  target: pvlib.temperature:faiman
  claim: for poa in [0, 1200], t in [-30, 50], v in [0, 20], w in [0, 20], assuming v <= w, f(poa, t, v) >= f(poa, t, w)
  truth: true
  why: the loss factor rises with wind
- id: pvlib-inverter_no_gain
  field: physics
  target: pvlib.inverter:pvwatts
  claim: for pdc in [0, 12000], pdc0 in [1000, 10000], 0 <= f(pdc, pdc0) <= pdc
  truth: true
  why: efficiency peaks at 0.963
- id: pvlib-airmass_range
  field: physics
  target: pvlib.atmosphere:get_relative_airmass
  claim: for zenith in [0, 90], 0.999 <= f(zenith) <= 38
  truth: true
  why: 0.9997 overhead and 37.92 at the horizon
- id: pvlib-airmass_rises
  field: physics
  target: pvlib.atmosphere:get_relative_airmass
  claim: for a in [0, 90], b in [0, 90], assuming a <= b, f(a) <= f(b)
  truth: false
  why: the Kasten-Young fit dips just off the zenith
  witness:
    a: 0.0
    b: 0.016
- id: pvlib-dc_nonneg
  field: physics
  target: pvlib.pvsystem:pvwatts_dc
  claim: for poa in [0, 1200], t in [-20, 80], p0 in [100, 600], gam in [-0.005, -0.002], 0 <= f(poa, t, p0, gam) <= p0*poa/1000
  truth: false
  why: a cold module beats its rating
  witness:
    poa: 1000.0
    t: 0.0
    p0: 300.0
    gam: -0.004
- id: vollib-parity
  field: finance
  target: vollib.black_scholes:black_scholes
  claim: for S in [50, 150], K in [50, 150], t in [0.05, 3], r in [0, 0.1], sigma in [0.05, 0.8], f("c", S, K, t, r, sigma) - f("p", S, K, t, r, sigma) == S - K*exp(-r*t) within 1e-8
  truth: true
  why: put-call parity
- id: vollib-call_below_spot
  field: finance
  target: vollib.black_scholes:black_scholes
  claim: for S in [50, 150], K in [50, 150], t in [0.05, 3], r in [0, 0.1], sigma in [0.05, 0.8], 0 <= f("c", S, K, t, r, sigma) <= S
  truth: true
  why: no-arbitrage bounds
- id: vollib-delta_range
  field: finance
  target: vollib.black_scholes.greeks.analytical:delta
  claim: for S in [50, 150], K in [50, 150], t in [0.05, 3], r in [0, 0.1], sigma in [0.05, 0.8], 0 <= f("c", S, K, t, r, sigma) <= 1
  truth: true
  why: a normal probability
- id: vollib-delta_parity
  field: finance
  target: vollib.black_scholes.greeks.analytical:delta
  claim: for S in [50, 150], K in [50, 150], t in [0.05, 3], r in [0, 0.1], sigma in [0.05, 0.8], f("c", S, K, t, r, sigma) - f("p", S, K, t, r, sigma) == 1
  truth: true
  why: N(d1) less N(d1) - 1
- id: vollib-vega_gamma
  field: finance
  target: vollib.black_scholes.greeks.analytical:vega
  claim: let g = vollib.black_scholes.greeks.analytical.gamma, for S in [50, 150], K in [50, 150], t in [0.1, 3], r in [0, 0.1], sigma in [0.15, 0.8], 100*f("c", S, K, t, r, sigma) == g("c", S, K, t, r, sigma)*S^2*sigma*t
  truth: true
  why: textbook identity, with vega per point
- id: vollib-gamma_pos
  field: finance
  target: vollib.black_scholes.greeks.analytical:gamma
  claim: for flag in {"c", "p"}, S in [80, 120], K in [80, 120], t in [0.1, 3], r in [0, 0.1], sigma in [0.1, 0.8], f(flag, S, K, t, r, sigma) > 0
  truth: true
  why: a density over a positive number
- id: vollib-call_theta
  field: finance
  target: vollib.black_scholes.greeks.analytical:theta
  claim: for S in [50, 150], K in [50, 150], t in [0.05, 3], r in [0, 0.1], sigma in [0.05, 0.8], f("c", S, K, t, r, sigma) <= 0
  truth: true
  why: two non-positive terms
- id: vollib-iv_round
  field: finance
  target: vollib.black_scholes.implied_volatility:implied_volatility
  claim: let g = vollib.black_scholes.black_scholes, for S in [90, 110], K in [90, 110], t in [0.25, 2], r in [0, 0.05], v in [0.15, 0.6], f(g("c", S, K, t, r, v), S, K, t, r, "c") == v within 1e-8
  truth: true
  why: two Householder steps reach machine precision near the money
- id: vollib-put_theta
  field: finance
  target: vollib.black_scholes.greeks.analytical:theta
  claim: for S in [50, 150], K in [50, 150], t in [0.05, 3], r in [0, 0.1], sigma in [0.05, 0.8], f("p", S, K, t, r, sigma) <= 0
  truth: false
  why: a deep European put gains with time
  witness:
    S: 50.0
    K: 150.0
    t: 1.0
    r: 0.05
    sigma: 0.2
- id: vollib-black_intrinsic
  field: finance
  target: vollib.black:black
  claim: for F in [50, 150], K in [50, 150], t in [0.05, 3], r in [0, 0.1], sigma in [0.05, 0.8], f("c", F, K, t, r, sigma) >= max(F - K, 0)
  truth: false
  why: the payoff is discounted
  witness:
    F: 150.0
    K: 50.0
    t: 1.0
    r: 0.05
    sigma: 0.2
- id: colormath-de76_norm
  field: colour
  target: colormath.color_diff_matrix:delta_e_cie1976
  claim: for a in [-100, 100]^3, B in [-100, 100]^(1,3), f(a, B)[0] == sqrt((a[0] - B[0, 0])^2 + (a[1] - B[0, 1])^2 + (a[2] - B[0, 2])^2)
  truth: true
  why: Euclidean distance in Lab
- id: colormath-de94_below_76
  field: colour
  target: colormath.color_diff_matrix:delta_e_cie1994
  claim: let g = colormath.color_diff_matrix.delta_e_cie1976, for a in [0, 100]^3, B in [0, 100]^(1,3), f(a, B)[0] <= g(a, B)[0] within 1e-9
  truth: true
  why: every weight is at least 1
- id: colormath-de2000_nonneg
  field: colour
  target: colormath.color_diff_matrix:delta_e_cie2000
  claim: for a in [0, 100]^3, B in [0, 100]^(1,3), f(a, B)[0] >= 0
  truth: true
  why: the rotation term is under 2 in size, so the form is positive
- id: colormath-hsv_value
  field: colour
  target: colormath.color_conversions:RGB_to_HSV
  claim: let rgb = colormath.color_objects.sRGBColor, for r in [0, 1], g in [0, 1], b in [0, 1], f(rgb(r, g, b)).hsv_v == max(r, g, b)
  truth: true
  why: definition
- id: colormath-hue_range
  field: colour
  target: colormath.color_conversions:RGB_to_HSL
  claim: let rgb = colormath.color_objects.sRGBColor, for r in [0, 255] subset Z, g in [0, 255] subset Z, b in [0, 255] subset Z, 0 <= f(rgb(r/255, g/255, b/255)).hsl_h < 360
  truth: true
  why: three sectors of 120 degrees
- id: colormath-lch_chroma
  field: colour
  target: colormath.color_conversions:Lab_to_LCHab
  claim: let lab = colormath.color_objects.LabColor, for l in [0, 100], a in [-128, 127], b in [-128, 127], f(lab(l, a, b)).lch_c == sqrt(a^2 + b^2)
  truth: true
  why: polar form
- id: colormath-lab_round
  field: colour
  target: colormath.color_conversions:XYZ_to_Lab
  claim: let xyz = colormath.color_objects.XYZColor, let g = colormath.color_conversions.Lab_to_XYZ, for x in [0.01, 0.95], y in [0.01, 1], z in [0.01, 0.8], g(f(xyz(x, y, z))).xyz_y == y
  truth: true
  why: cube root then cube
- id: colormath-cmyk_round
  field: colour
  target: colormath.color_conversions:CMY_to_CMYK
  claim: let cmy = colormath.color_objects.CMYColor, let g = colormath.color_conversions.CMYK_to_CMY, for c in [0, 1], m in [0, 1], y in [0, 1], g(f(cmy(c, m, y))).cmy_c == c
  truth: true
  why: black is taken out and put back
- id: colormath-lch_hue_open
  field: colour
  target: colormath.color_conversions:Lab_to_LCHab
  claim: let lab = colormath.color_objects.LabColor, for l in [0, 100], a in [-128, 127], b in [-128, 127], 0 <= f(lab(l, a, b)).lch_h < 360
  truth: false
  why: a hue of zero is reported as 360
  witness:
    l: 50.0
    a: 20.0
    b: 0.0
- id: colormath-cmc_below_76
  field: colour
  target: colormath.color_diff_matrix:delta_e_cmc
  claim: let g = colormath.color_diff_matrix.delta_e_cie1976, for a in [0, 100]^3, B in [0, 100]^(1,3), f(a, B)[0] <= g(a, B)[0]
  truth: false
  why: CMC's chroma weight is 0.638 near grey
  witness:
    a:
    - 50.0
    - 0.0
    - 0.0
    B:
    - - 50.0
      - 2.0
      - 0.0
- id: persiantools-leap_not_twice
  field: calendars
  target: persiantools.jdatetime:JalaliDate.is_leap
  claim: for y in [1200, 1600] subset Z, not (f(y) and f(y + 1))
  truth: true
  why: leap years are four or five apart
- id: persiantools-month_length
  field: calendars
  target: persiantools.jdatetime:JalaliDate.days_in_month
  claim: for month in [1, 12] subset Z, year in [1, 3000] subset Z, 29 <= f(month, year) <= 31
  truth: true
  why: a table
- id: persiantools-year_length
  field: calendars
  target: persiantools.jdatetime:JalaliDate.days_in_month
  claim: let leap = persiantools.jdatetime.JalaliDate.is_leap, for y in [1200, 1600] subset Z, sum(f(m, y) for m in range(1, 13)) == (366 if leap(y) else 365)
  truth: true
  why: only Esfand changes
- id: persiantools-before_month
  field: calendars
  target: persiantools.jdatetime:JalaliDate.days_before_month
  claim: let g = persiantools.jdatetime.JalaliDate.days_in_month, for m in [1, 11] subset Z, y in [1200, 1600] subset Z, f(m + 1) - f(m) == g(m, y)
  truth: true
  why: running sums of the month table
- id: persiantools-nowruz
  field: calendars
  target: persiantools.jdatetime:JalaliDate.to_jalali
  claim: for y in [1900, 2100] subset Z, f(y, 3, 25).year == y - 621 and f(y, 3, 25).month == 1
  truth: true
  why: the year starts between 20 and 22 March
- id: persiantools-valid_date
  field: calendars
  target: persiantools.jdatetime:JalaliDate.to_jalali
  claim: let ok = persiantools.jdatetime.JalaliDate.check_date, for t in [date(1900, 1, 1), date(2100, 12, 31)], ok(f(t).year, f(t).month, f(t).day)
  truth: true
  why: conversion and validation share one leap rule
- id: persiantools-digits_round
  field: calendars
  target: persiantools.digits:en_to_fa
  claim: let g = persiantools.digits.fa_to_en, for s in L[ascii], g(f(s)) == s
  truth: true
  why: inverse tables on the ten digits
- id: persiantools-digits_length
  field: calendars
  target: persiantools.digits:ar_to_fa
  claim: for s in L[unicode], len(f(s)) == len(s)
  truth: true
  why: one character for one
- id: persiantools-cycle_33
  field: calendars
  target: persiantools.jdatetime:JalaliDate.is_leap
  claim: for y in [1200, 1600] subset Z, f(y + 33) == f(y)
  truth: false
  why: astronomical corrections break the cycle from 1502
  witness:
    y: 1469
- id: persiantools-word_total
  field: calendars
  target: persiantools.digits:to_word
  claim: for x in [0, 1000] step 0.00001, len(f(x)) >= 1
  truth: false
  why: a small float prints as 1e-05, which has no point to split on
  witness:
    x: 1.0e-05
- id: textdistance-lev_symmetric
  field: text
  target: textdistance:levenshtein.distance
  claim: for a in L["[a-z]{0,12}"], b in L["[a-z]{0,12}"], f(a, b) == f(b, a)
  truth: true
  why: each edit has an inverse of the same cost
- id: textdistance-lev_bounds
  field: text
  target: textdistance:levenshtein.distance
  claim: for a in L["[a-z]{0,12}"], b in L["[a-z]{0,12}"], abs(len(a) - len(b)) <= f(a, b) <= max(len(a), len(b))
  truth: true
  why: textbook bounds
- id: textdistance-hamming_above_lev
  field: text
  target: textdistance:hamming.distance
  claim: let g = textdistance.levenshtein.distance, for a in L["[ACGT]{8}"], b in L["[ACGT]{8}"], f(a, b) >= g(a, b)
  truth: true
  why: substitutions alone are one edit script
- id: textdistance-hamming_identity
  field: text
  target: textdistance:hamming.distance
  claim: for s in L[unicode], f(s, s) == 0
  truth: true
  why: no position differs
- id: textdistance-jaro_range
  field: text
  target: textdistance:jaro_winkler.similarity
  claim: for a in L["[a-z]{1,12}"], b in L["[a-z]{1,12}"], 0 <= f(a, b) <= 1
  truth: true
  why: a mean of three shares, moved part of the way to 1
- id: textdistance-jaccard_below_dice
  field: text
  target: textdistance:jaccard.similarity
  claim: let g = textdistance.sorensen.similarity, for a in L["[a-z]{1,12}"], b in L["[a-z]{1,12}"], f(a, b) <= g(a, b)
  truth: true
  why: Dice is 2J/(1 + J)
- id: textdistance-prefix_length
  field: text
  target: textdistance:prefix.similarity
  claim: for a in L["[a-z]{1,12}"], b in L["[a-z]{1,12}"], 0 <= f(a, b) <= min(len(a), len(b))
  truth: true
  why: a common prefix fits in both
- id: textdistance-normalized_sum
  field: text
  target: textdistance:levenshtein.normalized_distance
  claim: let g = textdistance.levenshtein.normalized_similarity, for a in L["[a-z]{0,12}"], b in L["[a-z]{0,12}"], f(a, b) + g(a, b) == 1
  truth: true
  why: definition
- id: textdistance-damerau_triangle
  field: text
  target: textdistance:damerau_levenshtein.distance
  claim: for a in L["[a-c]{1,4}"], b in L["[a-c]{1,4}"], c in L["[a-c]{1,4}"], f(a, c) <= f(a, b) + f(b, c)
  truth: false
  why: the default is the restricted distance, which is no metric
  witness:
    a: ca
    b: ac
    c: abc
- id: textdistance-ratcliff_symmetric
  field: text
  target: textdistance:ratcliff_obershelp.similarity
  claim: for a in L["[a-z]{1,8}"], b in L["[a-z]{1,8}"], f(a, b) == f(b, a)
  truth: false
  why: ties for the longest match depend on the order
  witness:
    a: tide
    b: diet
- id: aerocalc3-temp_range
  field: physics
  target: aerocalc3.std_atm:alt2temp
  claim: for H in [0, 65000], -56.51 <= f(H) <= 15.01
  truth: true
  why: from 15 C down to the tropopause at -56.5 C
- id: aerocalc3-press_falls
  field: physics
  target: aerocalc3.std_atm:alt2press
  claim: for a in [0, 100000], b in [0, 100000], assuming a + 1 <= b, f(a) > f(b)
  truth: true
  why: hydrostatic layers that join
- id: aerocalc3-press_round
  field: physics
  target: aerocalc3.std_atm:alt2press
  claim: let g = aerocalc3.std_atm.press2alt, for H in [0, 100000], g(f(H)) == H within 0.01
  truth: true
  why: each layer has a closed-form inverse
- id: aerocalc3-sound_formula
  field: physics
  target: aerocalc3.std_atm:temp2speed_of_sound
  claim: for temp in [-60, 50], f(temp, speed_units="m/s") == sqrt(1.4*287.053*(temp + 273.15)) within 1e-4 relative
  truth: true
  why: ideal gas
- id: aerocalc3-temp_round
  field: physics
  target: aerocalc3.unit_conversion:temp_conv
  claim: for T in [1, 500], a in {"C", "F", "K", "R"}, b in {"C", "F", "K", "R"}, f(f(T, a, b), b, a) == T
  truth: true
  why: affine maps and their inverses
- id: aerocalc3-cas_round
  field: physics
  target: aerocalc3.airspeed:cas2dp
  claim: let g = aerocalc3.airspeed.dp2cas, for cas in [30, 600], g(f(cas)) == cas
  truth: true
  why: the subsonic formula and its inverse
- id: aerocalc3-tas_above_cas
  field: physics
  target: aerocalc3.airspeed:cas2tas
  claim: for cas in [50, 250], altitude in [1000, 30000], f(cas, altitude) > cas
  truth: true
  why: thinner air outweighs compressibility
- id: aerocalc3-mach_round
  field: physics
  target: aerocalc3.airspeed:mach2dp_over_p
  claim: let g = aerocalc3.airspeed.dp_over_p2mach, for M in [0.05, 0.99], g(f(M)) == M
  truth: true
  why: isentropic relation and its inverse
- id: aerocalc3-supersonic_round
  field: physics
  target: aerocalc3.airspeed:dp_over_p2mach
  claim: let g = aerocalc3.airspeed.mach2dp_over_p, for M in [1.1, 5], f(g(M)) == M within 1e-6
  truth: false
  why: the bisection stops at 1e-5 of the pressure ratio
  witness:
    M: 3.0
- id: aerocalc3-altimeter_standard
  field: physics
  target: aerocalc3.std_atm:pressure_alt
  claim: for H in [0, 15000], f(H, 29.92) == H within 1
  truth: false
  why: standard pressure is 29.9213 inHg, 1.2 ft away
  witness:
    H: 0.0
- id: librosa-mel_round
  field: signal
  target: librosa:hz_to_mel
  claim: let g = librosa.mel_to_hz, for x in [0, 22050], g(f(x)) == x
  truth: true
  why: linear then logarithmic, each inverted
- id: librosa-mel_rises
  field: signal
  target: librosa:hz_to_mel
  claim: for a in [0, 22050], b in [0, 22050], assuming a <= b, f(a) <= f(b)
  truth: true
  why: two rising pieces that meet at 1 kHz
- id: librosa-octave
  field: signal
  target: librosa:midi_to_hz
  claim: for m in [0, 115], f(m + 12) == 2*f(m)
  truth: true
  why: twelve semitones double the frequency
- id: librosa-midi_round
  field: signal
  target: librosa:hz_to_midi
  claim: let g = librosa.midi_to_hz, for x in [20, 20000], g(f(x)) == x
  truth: true
  why: log2 then a power of 2
- id: librosa-a_weight_peak
  field: signal
  target: librosa:A_weighting
  claim: for x in [10, 20000], -80 <= f(x) <= 1.3
  truth: true
  why: the curve peaks at 1.27 dB near 2.5 kHz
- id: librosa-db_round
  field: signal
  target: librosa:power_to_db
  claim: let g = librosa.db_to_power, for S in [1e-3, 1e3]^n, g(f(S)) == S
  truth: true
  why: 60 dB of range is inside top_db
- id: librosa-mu_round
  field: signal
  target: librosa:mu_compress
  claim: let g = librosa.mu_expand, for x in [-1, 1], g(f(x, quantize=False), quantize=False) == x within 1e-12
  truth: true
  why: log1p and its inverse
- id: librosa-frames_round
  field: signal
  target: librosa:frames_to_samples
  claim: let g = librosa.samples_to_frames, for k in [0, 100000] subset Z, hop in [1, 4096] subset Z, g(f(k, hop_length=hop), hop_length=hop) == k
  truth: true
  why: multiplies then divides whole numbers
- id: librosa-samples_round
  field: signal
  target: librosa:samples_to_time
  claim: let g = librosa.time_to_samples, for k in [0, 1000000] subset Z, g(f(k)) == k
  truth: float-false
  why: k/sr*sr can round below k and is then truncated
  witness:
    k: 25269
- id: librosa-amplitude_formula
  field: signal
  target: librosa:amplitude_to_db
  claim: for S in [1e-5, 1]^n, f(S)[0] == 20*log10(S[0])
  truth: false
  why: values more than 80 dB under the peak are raised
  witness:
    S:
    - 1.0e-05
    - 1.0
- id: trueskill-winner_gains
  field: ratings
  target: trueskill:rate_1vs1
  claim: let player = trueskill.Rating, for a in [15, 35], b in [15, 35], s in [1, 8.4], t in [1, 8.4], f(player(a, s), player(b, t))[0].mu > a
  truth: true
  why: the mean moves by a positive multiple of v
- id: trueskill-equal_conserves
  field: ratings
  target: trueskill:rate_1vs1
  claim: let player = trueskill.Rating, for a in [15, 35], b in [15, 35], s in [1, 8.4], f(player(a, s), player(b, s))[0].mu + f(player(a, s), player(b, s))[1].mu == a + b
  truth: true
  why: equal variances give opposite moves
- id: trueskill-quality_range
  field: ratings
  target: trueskill:quality_1vs1
  claim: let player = trueskill.Rating, for a in [0, 50], b in [0, 50], s in [0.5, 8.4], t in [0.5, 8.4], 0 < f(player(a, s), player(b, t)) <= 1
  truth: true
  why: a root of a share times exp of a non-positive number
- id: trueskill-quality_symmetric
  field: ratings
  target: trueskill:quality_1vs1
  claim: let player = trueskill.Rating, for a in [0, 50], b in [0, 50], s in [0.5, 8.4], t in [0.5, 8.4], f(player(a, s), player(b, t)) == f(player(b, t), player(a, s))
  truth: true
  why: depends on the squared gap and the summed variances
- id: trueskill-expose_formula
  field: ratings
  target: trueskill:expose
  claim: let player = trueskill.Rating, for m in [0, 50], s in [0.5, 8.4], f(player(m, s)) == m - 3*s within 1e-9
  truth: true
  why: the conservative estimate
- id: trueskill-draw_round
  field: ratings
  target: trueskill:calc_draw_margin
  claim: let g = trueskill.calc_draw_probability, for p in [0.01, 0.9], size in [2, 10] subset Z, g(f(p, size), size) == p within 1e-6
  truth: true
  why: ppf inverts the same cdf
- id: trueskill-cdf_accuracy
  field: ratings
  target: trueskill.backends:cdf
  claim: for x in [-8, 8], f(x) == (1 + erf(x/sqrt(2)))/2 within 1e-7
  truth: true
  why: the Numerical Recipes fit is good to 1.2e-7 relative
- id: trueskill-cdf_range
  field: ratings
  target: trueskill.backends:cdf
  claim: for x in [-40, 40], 0 <= f(x) <= 1
  truth: true
  why: the fit of erfc stays in [0, 2]
- id: trueskill-pdf_formula
  field: ratings
  target: trueskill.backends:pdf
  claim: for x in [-10, 10], mu in [-5, 5], sigma in [0.5, 5], f(x, mu, sigma) == exp(-((x - mu)/sigma)^2/2)/(sigma*sqrt(2*pi))
  truth: false
  why: multiplies by sigma where it should divide
  witness:
    x: 0.0
    mu: 0.0
    sigma: 2.0
- id: trueskill-sigma_shrinks
  field: ratings
  target: trueskill:rate_1vs1
  claim: let player = trueskill.Rating, for a in [15, 35], b in [15, 35], s in [1, 8.4], t in [1, 8.4], f(player(a, s), player(b, t))[0].sigma <= s
  truth: false
  why: the dynamics factor outweighs an expected win
  witness:
    a: 35.0
    b: 15.0
    s: 1.0
    t: 1.0
- id: easing-quad_range
  field: graphics
  target: easing_functions.easing:QuadEaseInOut.func
  claim: for t in [0, 1], 0 <= f(t) <= 1
  truth: true
  why: two parabolas from 0 to 1
- id: easing-cubic_symmetric
  field: graphics
  target: easing_functions.easing:CubicEaseInOut.func
  claim: for t in [0, 1], f(t) + f(1 - t) == 1
  truth: true
  why: point symmetry about the middle
- id: easing-quintic_rises
  field: graphics
  target: easing_functions.easing:QuinticEaseInOut.func
  claim: for a in [0, 1], b in [0, 1], assuming a <= b, f(a) <= f(b)
  truth: true
  why: two rising pieces that meet at 0.5
- id: easing-sine_ahead
  field: graphics
  target: easing_functions.easing:SineEaseOut.func
  claim: for t in [0, 1], f(t) >= t
  truth: true
  why: Jordan's inequality
- id: easing-circular_arc
  field: graphics
  target: easing_functions.easing:CircularEaseOut.func
  claim: for t in [0, 1], f(t)^2 + (1 - t)^2 == 1
  truth: true
  why: a quarter circle
- id: easing-expo_rises
  field: graphics
  target: easing_functions.easing:ExponentialEaseInOut.func
  claim: for a in [0, 1], b in [0, 1], assuming a <= b, f(a) <= f(b)
  truth: true
  why: rising pieces, with upward jumps at the ends
- id: easing-back_undershoot
  field: graphics
  target: easing_functions.easing:BackEaseIn.func
  claim: for t in [0, 1], -0.38 <= f(t) <= 1
  truth: true
  why: the dip is 0.379 deep
- id: easing-elastic_bounded
  field: graphics
  target: easing_functions.easing:ElasticEaseOut.func
  claim: for t in [0, 1], 0 <= f(t) <= 1.4
  truth: true
  why: a damped sine about 1 whose first peak is 1.36
- id: easing-bounce_range
  field: graphics
  target: easing_functions.easing:BounceEaseOut.func
  claim: for t in [0, 1], 0 <= f(t) <= 1
  truth: float-false
  why: each parabola ends at exactly 1, but rounds above it
  witness:
    t: 1.0
- id: easing-elastic_range
  field: graphics
  target: easing_functions.easing:ElasticEaseIn.func
  claim: for t in [0, 1], 0 <= f(t) <= 1
  truth: false
  why: it swings below the start
  witness:
    t: 0.85
