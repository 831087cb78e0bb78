# Settings come from the shell or from a .env file beside this one. See docs/deployment.md.
services:
  readroom:
    image: readroom
    pull_policy: never
    build:
      context: .
      args: [BASE_IMAGE]
    user: ${READROOM_UID:-1000}:${READROOM_GID:-1000}
    ports:
      - ${READROOM_HOST:-127.0.0.1}:${READROOM_PORT:-8000}:${READROOM_PORT:-8000}
    # Mounts WORKSPACE at /workspace, read-only unless READROOM_WRITABLE is true.
    extends:
      file: .compose-mounts.yaml
      service: ${READROOM_WRITABLE:-false}
    volumes:
      - state:/state
    environment:
      # Every folder is /workspace in here, so its name on the host keeps its tokens apart from another's.
      READROOM_WORKSPACE_ID: ${WORKSPACE:-.}
      # State is private to the UID that made it, so another UID could not start on it.
      XDG_STATE_HOME: /state/${READROOM_UID:-1000}
      READROOM_PORT: ${READROOM_PORT:-8000}
      READROOM_TOKEN:
      READROOM_WRITABLE:
      READROOM_WORKERS:
      READROOM_PUBLIC_URL:
      READROOM_ALLOW_ORIGIN:
      READROOM_OAUTH:
      READROOM_DATABASE_URL:
      READROOM_DENY:
      READROOM_EXPOSE:
      READROOM_EXTENSIONS:
      READROOM_MAX_FILE_SIZE:
      READROOM_MAX_UPLOAD_SIZE:
      READROOM_HISTORY_AGE:
      READROOM_HISTORY_SIZE:
      READROOM_READS_AGE:
      READROOM_RESULT_SIZE:
      READROOM_NO_INDEX:
      READROOM_SEARCH_TIME:
    init: true
    read_only: true
    tmpfs: ["/tmp:size=64m,mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: ${READROOM_MEMORY:-4g}
    pids_limit: 1024
    restart: unless-stopped
    stop_grace_period: 15s

volumes:
  state:
