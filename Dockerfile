FROM python:3.13-slim AS build
# '[msk]' adds Amazon MSK's IAM authentication.
ARG EXTRAS=""
# gssapi, for Kerberos, has no wheel for Linux.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev libkrb5-dev
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY exporter exporter
RUN python -m pip wheel --quiet --no-deps --wheel-dir dist .
RUN python -m venv --without-pip /opt/kafka-headroom \
    && python -m pip --python /opt/kafka-headroom/bin/python install --quiet --constraint constraints.txt \
        "$(echo dist/*.whl)[kerberos]" "$(echo dist/*.whl)${EXTRAS}"

FROM python:3.13-slim
RUN apt-get update && apt-get install -y --no-install-recommends libgssapi-krb5-2 && rm -rf /var/lib/apt/lists
COPY --from=build /opt/kafka-headroom /opt/kafka-headroom
RUN install -d -o 65532 -g 65532 /var/lib/kafka-headroom
ENV PATH=/opt/kafka-headroom/bin:$PATH XDG_STATE_HOME=/var/lib KAFKA_HEADROOM_LISTEN=:9797
USER 65532:65532
VOLUME /var/lib/kafka-headroom
EXPOSE 9797
ENTRYPOINT ["kafka-headroom"]
CMD ["serve"]
