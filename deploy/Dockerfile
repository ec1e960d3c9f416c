# Build from the repository's root: docker build --file deploy/Dockerfile .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/paddywatch \
    && /opt/paddywatch/bin/pip install --no-cache-dir --constraint /source/requirements.lock /source

FROM python:3.11-slim
COPY --from=build /opt/paddywatch /opt/paddywatch
RUN useradd --system --create-home paddywatch && install -d -o paddywatch -m 700 /data
ENV PATH=/opt/paddywatch/bin:$PATH PADDYWATCH_DATA=/data PYTHONUNBUFFERED=1
USER paddywatch
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["paddywatch"]
CMD ["serve", "--host", "0.0.0.0"]
