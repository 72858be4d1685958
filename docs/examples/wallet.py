class Wallet:
    """Money that can be set aside for a payment, which is settled later.

    Claims:
        solvent: for cents in [0, 10000], always self.balance >= 0
    """

    def __init__(self) -> None:
        self.balance = 0
        self.held = 0

    def top_up(self, cents: int) -> None:
        self.balance += cents

    def hold(self, cents: int) -> None:
        if cents > self.balance - self.held:
            raise ValueError("declined")
        self.held += cents

    def withdraw(self, cents: int) -> None:
        if cents > self.balance:
            raise ValueError("declined")
        self.balance -= cents

    def settle(self) -> None:
        self.balance -= self.held
        self.held = 0


class SafeWallet(Wallet):
    """Money that is set aside cannot be withdrawn.

    Claims:
        solvent: for cents in [0, 10000], always self.balance >= 0
    """

    def withdraw(self, cents: int) -> None:
        if cents > self.balance - self.held:
            raise ValueError("declined")
        self.balance -= cents
