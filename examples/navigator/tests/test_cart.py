from shop.cart import total
from shop.discounts import HalfPrice


def test_half_price() -> None:
    assert total([10, 4], HalfPrice()) == 7
