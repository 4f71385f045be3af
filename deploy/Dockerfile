# From the root of the checkout: docker build -f deploy/Dockerfile -t outlay .
ARG NODE_IMAGE=node:24.16.0-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run prepare && npm pack && mkdir /app && tar -xzf outlay-*.tgz -C /app --strip-components=1
# The image holds exactly what the package holds, with the locked versions of its dependencies.
RUN cp package-lock.json /app && cd /app && npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM ${NODE_IMAGE}
LABEL org.opencontainers.image.version=3.0.0
# Where there is much memory, Node 24 would give each process 100 MB more for young objects.
ENV NODE_ENV=production OUTLAY_HOST=0.0.0.0 NODE_OPTIONS=--max-semi-space-size=16
COPY --from=build /app /app
# A new Docker volume takes the owner of the folder that it is first mounted on.
RUN ln -s /app/apps/cli/bin/outlay.js /usr/local/bin/outlay \
  && install -d -o node -g node /data /secrets \
  && cd /secrets \
  && install -d -o node -g node public owner gateway mandate-policy payment-executor ledger reconciliation
USER 1000:1000
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["outlay"]
CMD ["--help"]
