import prices


class Basket:
    def __init__(self, cents):
        self.cents = cents

    def total(self):
        return prices.total(self.cents)
