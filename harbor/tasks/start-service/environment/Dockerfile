FROM python:3.12-slim
WORKDIR /app
COPY app/ ./
RUN echo "{'steps': 1,}" > settings.json
