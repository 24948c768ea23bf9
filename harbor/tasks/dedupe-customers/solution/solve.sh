#!/bin/bash
python3 - <<'PYTHON'
import sqlite3

sqlite3.connect("/app/shop.db").executescript("""
UPDATE customers SET email = lower(trim(email));
UPDATE orders SET customer = (
  SELECT min(kept.id) FROM customers kept JOIN customers own USING (email) WHERE own.id = orders.customer);
DELETE FROM customers WHERE id NOT IN (SELECT min(id) FROM customers GROUP BY email);
""")
PYTHON
