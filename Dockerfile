ARG BASE_IMAGE=python:3.11-slim-bookworm
FROM ${BASE_IMAGE}

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /usr/src/readroom

# Tesseract reads scans, in each language that is installed.
ARG OCR_LANGUAGES="eng chi-sim"
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends tesseract-ocr $(printf 'tesseract-ocr-%s ' $OCR_LANGUAGES) \
    && rm -rf /var/lib/apt/lists/*

# The dependencies have a layer of their own, so that a change to the source rebuilds in seconds.
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
print(*project['dependencies'], *project['optional-dependencies']['postgres'], sep='\n')" > requirements.txt \
    && pip install --constraint constraints.txt --requirement requirements.txt
COPY README.md ./
COPY app app
# A new volume takes the mode of /state, so any UID that the container is given can use it.
RUN pip install --no-deps . && mkdir /workspace && mkdir -m 1777 /state

ENV READROOM_HOST=0.0.0.0 READROOM_PORT=8000 XDG_STATE_HOME=/state
USER 1000:1000
WORKDIR /workspace
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s CMD ["readroom", "health"]
ENTRYPOINT ["readroom"]
CMD ["serve"]
