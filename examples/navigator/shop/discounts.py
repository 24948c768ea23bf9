class Discount:
    def apply(self, price: int) -> int:
        return price


class HalfPrice(Discount):
    def apply(self, price: int) -> int:
        return price // 2


class Coupon:
    def apply(self, code: str) -> bool:
        """A namesake, which a text search cannot tell from the others."""
        return code == "SAVE"
