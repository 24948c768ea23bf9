CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER NOT NULL REFERENCES customers (id));
INSERT INTO customers VALUES
  (1, 'Sales@example.com'), (2, 'help@example.org'), (3, ' sales@example.com'), (4, 'HELP@example.org '),
  (5, 'post@example.net');
INSERT INTO orders VALUES (1, 3), (2, 1), (3, 4), (4, 5), (5, 3);
