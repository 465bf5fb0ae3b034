# docker compose up servicebus    The emulator, with its portal at http://localhost:5300
# docker compose run --rm app     Sends a message from another container, over TLS

services:
  servicebus:
    build: ../..
    command: ["--emulator", "--watch"]
    # Any key is accepted, so the ports are published to this machine alone.
    ports: ["127.0.0.1:5672:5672", "127.0.0.1:5671:5671", "127.0.0.1:5300:5300"]
    volumes:
      # A folder: a file that is mounted alone stops following an editor that saves by renaming.
      - ./config:/ServiceBus_Emulator/ConfigFiles:ro
      - state:/var/lib/busway
      - certs:/certs

  # Stands for your application.
  app:
    build: ../..
    profiles: [app]
    command: ["send", "orders", "hello"]
    depends_on:
      servicebus:
        condition: service_healthy
    environment:
      BUSWAY_URL: https://servicebus:5300
      NODE_EXTRA_CA_CERTS: /certs/ca.crt
      # What an SDK would use.
      SERVICEBUS_CONNECTION_STRING: Endpoint=sb://servicebus;SharedAccessKeyName=RootManageSharedAccessKey;SharedAccessKey=SAS_KEY_VALUE;UseDevelopmentEmulator=true;
    volumes:
      - certs:/certs:ro

volumes:
  state:
  certs:
