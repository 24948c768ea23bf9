FROM python:3.12-slim
WORKDIR /app
COPY shop.sql /tmp/
RUN python3 -c "import sqlite3; sqlite3.connect('shop.db').executescript(open('/tmp/shop.sql').read())" \
    && rm /tmp/shop.sql
