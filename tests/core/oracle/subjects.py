"""The functions that generated claims are about. Each takes whole numbers."""


def shifted(x, k=1):
    return x + k


def clipped(x, k=2):
    return min(abs(x), k)


def divided(x, k=4):
    return k // x


def refusing(x, k=1):
    if x < 0:
        raise ValueError("negative")
    return x * k


def looked_up(x, k=0):
    return (3, 0, 1)[x] - k


def forgetful(x, k=0):
    if x != 1:
        return x - k
    return None


def imaginary(x, k=1):
    return complex(x, 1) if x == 2 else x * k


def paired(x, k=1):
    return x, x * k


def repeated(x, k=1):
    return [k] * x


def gathered(x, k=1):
    return {x, k}


NUMBERS = [shifted, clipped, divided, refusing, looked_up, forgetful, imaginary]
VECTORS = [paired, repeated]
SETS = [gathered]
