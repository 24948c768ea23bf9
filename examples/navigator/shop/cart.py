from shop.discounts import Coupon, Discount


def total(prices: list[int], discount: Discount) -> int:
    return sum(discount.apply(price) for price in prices)


def redeem(code: str) -> bool:
    return Coupon().apply(code)
