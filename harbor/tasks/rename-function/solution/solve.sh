#!/bin/bash
cd /app
sed -i 's/^def total/def gross_total/' prices.py
sed -i 's/prices\.total/prices.gross_total/' basket.py
sed -i 's/import total/import gross_total/' receipt.py
