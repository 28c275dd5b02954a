# shellcheck shell=bash
# Throwaway PostgreSQL, MariaDB and MySQL servers on loopback. Source this file, then:
#
#   trap stop_databases EXIT
#   start_database postgres     # or mariadb, or mysql-VERSION; sets DATABASE_SERVER_URL
#
#   start_database memcached    # adds to MEMCACHED_SERVERS
#   start_database redis        # sets REDIS_URL
#   start_database pgbouncer    # stands before the last PostgreSQL; sets POOLER_URL
#   start_database garage       # an S3 server; sets BUCKET_URL and the AWS_* variables
#
# With DATABASE_TLS=1 a server also offers TLS for localhost, signed by the authority in DATABASE_CA.
# The servers skip fsync unless DATABASE_DURABLE=1. Their data lives in a temporary folder.
# POSTGRES_SETTINGS holds more of PostgreSQL's settings, as NAME=VALUE between spaces.
# PGBOUNCER_SETTINGS does the same for PgBouncer, and PGBOUNCER names a program other than Debian's.
# MySQL and Garage come from conda-forge, and are kept in tidings/ under XDG_CACHE_HOME or ~/.cache.

DATABASE_FOLDERS=()
DATABASE_PIDS=()

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  echo "Installing $*" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Prints a port that nothing listens on, below the range that the kernel gives to clients.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)); (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# start_database NAME[-VERSION]
start_database() {
  local folder
  folder=$(mktemp -d "${TMPDIR:-/tmp}/tidings-$1.XXXXXX")
  DATABASE_FOLDERS+=("$folder")
  "_start_${1%%-*}" "$folder" "$(free_port)" "${1#*-}"
}

# Stops every server that this shell started, and removes its data.
stop_databases() {
  local at pid
  # The last first, since it may need an earlier one in order to finish.
  for ((at = ${#DATABASE_PIDS[@]} - 1; at >= 0; at--)); do
    pid=${DATABASE_PIDS[at]}
    # SIGTERM alone makes PostgreSQL wait for its clients, and memcached ignores SIGQUIT.
    kill -QUIT "$pid" 2>/dev/null || true
    kill -TERM "$pid" 2>/dev/null || true
    wait "$pid" 2>/dev/null || true
  done
  rm -rf -- "${DATABASE_FOLDERS[@]}"
  DATABASE_FOLDERS=()
  DATABASE_PIDS=()
  MEMCACHED_SERVERS=
}

_make_certificate() {
  local folder=$1 new=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)
  command -v openssl >/dev/null || install_packages openssl
  _logged "$folder" "${new[@]}" -subj /CN=authority -keyout "$folder/ca.key" -out "$folder/ca.pem"
  _logged "$folder" "${new[@]}" -subj /CN=localhost -keyout "$folder/tls.key" -out "$folder/tls.pem" \
    -CA "$folder/ca.pem" -CAkey "$folder/ca.key" -addext subjectAltName=DNS:localhost \
    -addext basicConstraints=CA:FALSE
  export DATABASE_CA=$folder/ca.pem
}

_start_memcached() {
  local folder=$1 port=$2
  command -v memcached >/dev/null || install_packages memcached
  memcached --listen 127.0.0.1 --port "$port" --user "$(id -un)" >>"$folder/log" 2>&1 &
  _await_server $! "$folder" bash -c ": </dev/tcp/127.0.0.1/$port"
  export MEMCACHED_SERVERS=${MEMCACHED_SERVERS:+$MEMCACHED_SERVERS,}127.0.0.1:$port
}

_start_redis() {
  local folder=$1 port=$2
  command -v redis-server >/dev/null || install_packages redis-server
  redis-server --bind 127.0.0.1 --port "$port" --dir "$folder" --save '' >>"$folder/log" 2>&1 &
  _await_server $! "$folder" redis-cli -p "$port" ping
  export REDIS_URL=redis://127.0.0.1:$port
}

postgres_programs() {
  local initdb
  initdb=$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1) || true
  [[ -n $initdb ]] || initdb=$(command -v initdb) || return 1
  dirname "$initdb"
}

_start_postgres() {
  local folder=$1 port=$2 programs setting owner=() settings=()
  postgres_programs >/dev/null || install_packages postgresql
  programs=$(postgres_programs)
  [[ ${DATABASE_TLS:-} != 1 ]] || _make_certificate "$folder"
  if ((EUID == 0)); then
    # PostgreSQL refuses to run as root. Unlike su, setpriv keeps the process id.
    chown -R postgres: "$folder"
    owner=(setpriv --reuid postgres --regid postgres --init-groups env --chdir "$folder")
  fi
  [[ ${DATABASE_DURABLE:-} == 1 ]] || settings=(-c fsync=off -c full_page_writes=off)
  [[ ${DATABASE_TLS:-} != 1 ]] ||
    settings+=(-c ssl=on -c "ssl_cert_file=$folder/tls.pem" -c "ssl_key_file=$folder/tls.key")
  for setting in ${POSTGRES_SETTINGS:-}; do settings+=(-c "$setting"); done

  _logged "$folder" "${owner[@]}" "$programs/initdb" --pgdata "$folder/data" --username tidings \
    --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync
  "${owner[@]}" "$programs/postgres" -D "$folder/data" -h 127.0.0.1 -p "$port" -k "$folder" \
    -c max_connections=500 "${settings[@]}" >>"$folder/log" 2>&1 &
  _await_server $! "$folder" "$programs/pg_isready" --host "$folder" --port "$port" \
    --username tidings --dbname postgres
  export DATABASE_SERVER_URL=postgres://tidings@127.0.0.1:$port/postgres${DATABASE_TLS:+?sslmode=disable}
}

_start_mariadb() {
  local folder=$1 port=$2 PATH=$PATH:/usr/sbin
  command -v mariadbd >/dev/null || install_packages mariadb-server
  # A server that starts deletes every temporary table in its tmpdir, even another server's.
  local settings=(--no-defaults "--datadir=$folder/data" "--tmpdir=$folder" "--user=$(id -un)")
  [[ ${DATABASE_DURABLE:-} == 1 ]] || settings+=(--innodb-flush-log-at-trx-commit=0
    --innodb-file-per-table=0 --debug-no-sync)

  _logged "$folder" mariadb-install-db "${settings[@]}" --skip-test-db \
    --auth-root-authentication-method=normal
  if [[ ${DATABASE_TLS:-} == 1 ]]; then
    _make_certificate "$folder"
    settings+=("--ssl-cert=$folder/tls.pem" "--ssl-key=$folder/tls.key")
  fi
  mariadbd "${settings[@]}" --bind-address=127.0.0.1 "--port=$port" "--socket=$folder/socket" \
    "--pid-file=$folder/pid" --max-connections=500 >>"$folder/log" 2>&1 &
  _await_server $! "$folder" mariadb-admin --no-defaults "--socket=$folder/socket" --user=root ping
  export DATABASE_SERVER_URL=mysql://root@127.0.0.1:$port/mysql${DATABASE_TLS:+?ssl-mode=DISABLED}
}

# from_conda_forge FOLDER PACKAGE...: prints where they are installed.
from_conda_forge() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tidings/$1
  if [[ ! -e $prefix/whole ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "$2 comes from conda-forge, which needs micromamba on the PATH." >&2
      echo "See https://mamba.readthedocs.io." >&2
      return 1
    fi
    echo "Installing ${*:2} in $prefix" >&2
    # What is there is left from an interrupted try.
    rm -rf -- "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "${@:2}" >&2 || return
    touch "$prefix/whole"
  fi
  echo "$prefix"
}

_start_garage() {
  local folder=$1 port=$2 rpc prefix
  prefix=$(from_conda_forge garage garage=2) || return
  while rpc=$(free_port); ((rpc == port)); do :; done
  local garage=("$prefix/bin/garage" --config "$folder/garage.toml")
  printf '%s\n' "metadata_dir = '$folder/meta'" "data_dir = '$folder/data'" 'replication_factor = 1' \
    "rpc_bind_addr = '127.0.0.1:$rpc'" "rpc_public_addr = '127.0.0.1:$rpc'" \
    "rpc_secret = '$(_random_hex 32)'" '[s3_api]' "s3_region = 'garage'" \
    "api_bind_addr = '127.0.0.1:$port'" >"$folder/garage.toml"
  "${garage[@]}" server >>"$folder/log" 2>&1 &
  _await_server $! "$folder" "${garage[@]}" status
  AWS_ACCESS_KEY_ID=GK$(_random_hex 12) AWS_SECRET_ACCESS_KEY=$(_random_hex 32)
  _logged "$folder" "${garage[@]}" layout assign --zone here --capacity 1G \
    "$("${garage[@]}" node id --quiet | cut -d@ -f1)"
  _logged "$folder" "${garage[@]}" layout apply --version 1
  _logged "$folder" "${garage[@]}" key import --yes "$AWS_ACCESS_KEY_ID" "$AWS_SECRET_ACCESS_KEY"
  _logged "$folder" "${garage[@]}" bucket create pictures
  _logged "$folder" "${garage[@]}" bucket allow --read --write pictures --key "$AWS_ACCESS_KEY_ID"
  export AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_REGION=garage AWS_ALLOW_HTTP=true \
    AWS_ENDPOINT=http://127.0.0.1:$port BUCKET_URL=s3://pictures
}

_random_hex() {
  od -An -v -N "$1" -tx1 /dev/urandom | tr -d ' \n'
}

_start_mysql() {
  local folder=$1 port=$2 prefix
  prefix=$(from_conda_forge "mysql-$3" "mysql-server=$3") || return
  "$prefix/bin/mysqld" --version >&2
  local settings=(--no-defaults "--datadir=$folder/data" "--tmpdir=$folder" "--user=$(id -un)")
  [[ ${DATABASE_DURABLE:-} == 1 ]] || settings+=(--innodb-flush-log-at-trx-commit=0
    --innodb-file-per-table=0 --innodb-doublewrite=OFF --skip-log-bin)

  _logged "$folder" "$prefix/bin/mysqld" "${settings[@]}" --initialize-insecure
  if [[ ${DATABASE_TLS:-} == 1 ]]; then
    _make_certificate "$folder"
    settings+=("--ssl-cert=$folder/tls.pem" "--ssl-key=$folder/tls.key")
  fi
  "$prefix/bin/mysqld" "${settings[@]}" --bind-address=127.0.0.1 "--port=$port" --mysqlx=OFF \
    "--socket=$folder/socket" "--pid-file=$folder/pid" --max-connections=500 >>"$folder/log" 2>&1 &
  # The server's package has no client.
  _await_server $! "$folder" grep "ready for connections.*port: $port" "$folder/log"
  export DATABASE_SERVER_URL=mysql://root@127.0.0.1:$port/mysql${DATABASE_TLS:+?ssl-mode=DISABLED}
}

pgbouncer_program() {
  local PATH=$PATH:/usr/sbin
  [[ -n ${PGBOUNCER:-} ]] || command -v pgbouncer >/dev/null || install_packages pgbouncer >&2
  command -v "${PGBOUNCER:-pgbouncer}" || {
    echo "There is no program ${PGBOUNCER:-pgbouncer}." >&2
    return 1
  }
}

# It sets only where things are, so that all else is PgBouncer's default.
_start_pgbouncer() {
  local folder=$1 port=$2 server_port=${DATABASE_SERVER_URL##*:} program setting owner=()
  program=$(pgbouncer_program)
  echo '"tidings" "secret"' >"$folder/users"
  {
    printf '%s\n' '[databases]' "*=host=127.0.0.1 port=${server_port%%/*}" '[pgbouncer]' \
      listen_addr=127.0.0.1 "listen_port=$port" unix_socket_dir= "auth_file=$folder/users"
    for setting in ${PGBOUNCER_SETTINGS:-}; do echo "$setting"; done
  } >"$folder/pgbouncer.ini"
  if ((EUID == 0)); then
    # It too refuses to run as root.
    chown -R postgres: "$folder"
    owner=(--user postgres)
  fi
  "$program" "${owner[@]}" "$folder/pgbouncer.ini" >>"$folder/log" 2>&1 &
  _await_server $! "$folder" bash -c ": </dev/tcp/127.0.0.1/$port"
  export POOLER_URL=postgres://tidings:secret@127.0.0.1:$port/postgres
}

# _logged FOLDER COMMAND...: shows the command's output only if it fails.
_logged() {
  local log=$1/log
  shift
  "$@" >>"$log" 2>&1 || {
    cat "$log" >&2
    return 1
  }
}

# _await_server PID FOLDER PROBE...
_await_server() {
  local pid=$1 folder=$2 deadline=$((SECONDS + 60))
  shift 2
  DATABASE_PIDS+=("$pid")
  until "$@" >/dev/null 2>&1; do
    if ! kill -0 "$pid" 2>/dev/null || ((SECONDS > deadline)); then
      echo "The database server did not start:" >&2
      cat "$folder/log" >&2
      return 1
    fi
    sleep 0.1
  done
}
