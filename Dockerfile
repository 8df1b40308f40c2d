# One image for the web server and every worker. PyPI's torch brings its own CUDA libraries.
FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 BRUSHSTROKE_DATA=/data HF_HOME=/data/models

# Dependencies first, so that a change to the code does not download them again.
COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN pip install "/source[postgres,redis,s3]" && rm -r /source \
    && useradd --create-home brushstroke && install -d -o brushstroke -m 700 /data

USER brushstroke
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["brushstroke"]
CMD ["serve", "--host", "0.0.0.0"]
