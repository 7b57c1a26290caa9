# shellcheck shell=bash
# Set-up that the scripts share. Each `ensure_*` says what it installs, and fails with the reason
# in `why` if it cannot.

export why=

say() {
    printf '\n==> %s\n' "$*" >&2
}

has() {
    command -v "$1" >/dev/null
}

cannot() {
    why=$1
    return 1
}

# Installs Debian or Ubuntu packages, if that needs no password or someone is there to type it.
apt_install() {
    local as_root=()
    has apt-get || return 1
    if [[ $EUID -ne 0 ]]; then
        has sudo && { [[ -t 0 ]] || sudo -n true 2>/dev/null; } || return 1
        as_root=(sudo)
    fi
    say "Installing with apt: $*"
    "${as_root[@]}" apt-get update -qq >&2 &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

require_rust() {
    if ! has cargo; then
        echo "Tacit needs Rust 1.94 or later: see https://rustup.rs" >&2
        exit 1
    fi
    if ! has cc && ! apt_install build-essential; then
        echo "Tacit needs a C compiler (cc) to build SQLite" >&2
        exit 1
    fi
}

ensure_wasm_target() {
    local target=wasm32-unknown-unknown
    [[ -d $(rustc --print sysroot)/lib/rustlib/$target ]] && return
    has rustup || cannot "Rust's $target target is missing, and there is no rustup to add it" || return
    say "Installing with rustup: the $target target"
    rustup target add "$target" || cannot "rustup could not add the $target target"
}

ensure_node_packages() {
    has npm || apt_install nodejs npm || cannot "Node.js and npm are not installed" || return
    node -e 'process.exit(Number.parseInt(process.versions.node) >= 20 ? 0 : 1)' ||
        cannot "Node.js $(node --version) is older than version 20" || return
    [[ end2end/node_modules/.package-lock.json -nt end2end/package-lock.json ]] && return
    say "Installing with npm, into end2end/node_modules: Playwright, axe-core, fflate, Biome and TypeScript"
    npm ci --prefix end2end --no-audit --no-fund >&2 || cannot "npm could not install the packages"
}

find_chromium() {
    local candidate
    for candidate in "${TACIT_CHROMIUM:-}" chromium chromium-browser google-chrome \
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
        if has "$candidate"; then
            TACIT_CHROMIUM=$(command -v "$candidate")
            export TACIT_CHROMIUM
            return
        fi
    done
    return 1
}

ensure_chromium() {
    find_chromium && return
    apt_install chromium fonts-liberation && find_chromium && return
    say "Installing with Playwright, into its cache: Chromium"
    npm exec --prefix end2end -- playwright install chromium >&2 ||
        cannot "Chromium is not installed; set TACIT_CHROMIUM to the browser's path"
}

find_firefox() {
    TACIT_FIREFOX=$(command -v "${TACIT_FIREFOX:-firefox-esr}") && export TACIT_FIREFOX
}

ensure_firefox() {
    find_firefox || { apt_install firefox-esr && find_firefox; } ||
        cannot "Firefox ESR is not installed; set TACIT_FIREFOX to the browser's path" || return
    { has pulseaudio && has paplay; } || apt_install pulseaudio pulseaudio-utils ||
        cannot "PulseAudio, which gives it a microphone, is not installed"
}

ensure_webkit() {
    { has WebKitWebDriver && has xvfb-run; } || apt_install webkit2gtk-driver xvfb xauth ||
        cannot "WebKitGTK's driver (WebKitWebDriver) and xvfb-run are not installed"
}

ensure_latex() {
    { has pdflatex && has pdftotext && kpsewhich booktabs.sty >/dev/null; } ||
        apt_install texlive-latex-recommended lmodern poppler-utils ||
        cannot "pdflatex, with the package booktabs, and pdftotext are not installed"
}

# Sets $release_python to a Python that has the tools with which people read a release.
ensure_release_readers() {
    local folder=$1/release-readers
    # shellcheck disable=SC2034 # for the caller
    release_python=$folder/bin/python
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ||
        cannot "Python cannot make virtual environments" || return
    { python3 -m venv "$folder" &&
        "$folder/bin/pip" install --quiet --disable-pip-version-check datasets==5.2.0 mlcroissant==1.1.1 pillow; } ||
        cannot "Python with datasets and mlcroissant could not be installed"
}

ensure_https_programs() {
    { has pebble && has caddy; } || apt_install pebble caddy || cannot "pebble and caddy are not installed"
}

find_postgres() {
    local initdb
    for initdb in "$(command -v initdb)" /usr/lib/postgresql/*/bin/initdb \
        /opt/homebrew/opt/postgresql*/bin/initdb; do
        if [[ -x $initdb ]]; then
            postgres_bin=$(dirname "$initdb")
            return
        fi
    done
    return 1
}

ensure_postgres() {
    find_postgres || { apt_install postgresql && find_postgres; } ||
        cannot "the PostgreSQL server (initdb) is not installed"
}

# PostgreSQL refuses to run as root.
as_postgres() {
    if [[ $EUID -eq 0 ]]; then
        (cd / && runuser -u nobody -- "$postgres_bin/$1" "${@:2}")
    else
        "$postgres_bin/$1" "${@:2}"
    fi
}

# Starts a throwaway server that listens only on a socket in its own folder, and sets `postgres_url`.
start_postgres() {
    postgres_folder=$(mktemp -d /tmp/tacit-postgres.XXXXXX)
    trap stop_servers EXIT
    [[ $EUID -ne 0 ]] || chown nobody "$postgres_folder"
    as_postgres initdb -D "$postgres_folder/data" -U tacit -A trust -E UTF8 --no-locale --no-sync >/dev/null &&
        resume_postgres || cannot "a throwaway PostgreSQL did not start" || return
    # shellcheck disable=SC2034 # for the caller
    postgres_url="postgres://tacit@localhost/postgres?host=$postgres_folder"
}

resume_postgres() {
    local options="-k $postgres_folder -c listen_addresses= -c fsync=off -c max_connections=500"
    as_postgres pg_ctl -D "$postgres_folder/data" -l "$postgres_folder/log" -o "$options" -w start >/dev/null
}

halt_postgres() {
    as_postgres pg_ctl -D "$postgres_folder/data" -m immediate stop >/dev/null 2>&1
}

ensure_pgbouncer() {
    PATH=$PATH:/usr/sbin
    has pgbouncer || { apt_install pgbouncer && has pgbouncer; } || cannot "PgBouncer is not installed"
}

# Starts a throwaway PgBouncer before that PostgreSQL, on a socket in its folder, and sets `pgbouncer_url`.
start_pgbouncer() {
    local settings=$postgres_folder/pgbouncer.ini as_user=()
    [[ $EUID -ne 0 ]] || as_user=(--user nobody)
    cat >"$settings" <<END
[databases]
* = host=$postgres_folder user=tacit
[pgbouncer]
unix_socket_dir = $postgres_folder
listen_port = 6432
auth_type = any
pool_mode = transaction
server_round_robin = 1
ignore_startup_parameters = extra_float_digits
END
    pgbouncer "${as_user[@]}" "$settings" &>"$postgres_folder/pgbouncer.log" &
    pgbouncer_process=$!
    # shellcheck disable=SC2034 # for the caller
    pgbouncer_url="postgres://tacit@localhost:6432/postgres?host=$postgres_folder"
    for _ in {1..50}; do
        [[ ! -S $postgres_folder/.s.PGSQL.6432 ]] || return 0
        sleep 0.1
    done
    cannot "a throwaway PgBouncer did not start"
}

ensure_seaweedfs() {
    local prefix=$PWD/target/seaweedfs
    PATH=$PATH:$prefix/bin
    has weed && return
    has micromamba || cannot "SeaweedFS (weed) is not installed, nor micromamba to get it" || return
    say "Installing with micromamba, into target/seaweedfs: SeaweedFS"
    micromamba create -y -q -p "$prefix" -c conda-forge seaweedfs >&2 ||
        cannot "micromamba could not install SeaweedFS"
}

# Starts a throwaway S3 server on loopback, with the bucket `tacit`, and exports the way to it.
start_s3() {
    s3_folder=$(mktemp -d /tmp/tacit-s3.XXXXXX)
    trap stop_servers EXIT
    # It also takes the ports 10,000 above these, which stay below those that clients are given.
    local port=$((12000 + RANDOM % 8000))
    export AWS_ENDPOINT=http://127.0.0.1:$((port + 3)) AWS_ALLOW_HTTP=true AWS_REGION=local
    export AWS_ACCESS_KEY_ID=tacit AWS_SECRET_ACCESS_KEY=for-tests-only
    (cd "$s3_folder" && exec weed server -dir=. -ip=127.0.0.1 -master.telemetry=false \
        -master.port=$port -volume.port=$((port + 1)) -filer.port=$((port + 2)) \
        -s3 -s3.port=$((port + 3)) -s3.port.iceberg=0 -master.volumeSizeLimitMB=64 -volume.max=32 \
        -filer.localSocket="$s3_folder/filer.sock" -s3.localSocket="$s3_folder/s3.sock" &>log) &
    s3_process=$!
    curl --silent --fail --output /dev/null --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors \
        --aws-sigv4 "aws:amz:$AWS_REGION:s3" --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" \
        --request PUT "$AWS_ENDPOINT/tacit" || cannot "a throwaway SeaweedFS did not start"
}

stop_servers() {
    if [[ -n ${pgbouncer_process:-} ]]; then
        { kill -KILL "$pgbouncer_process" && wait "$pgbouncer_process"; } 2>/dev/null || true
    fi
    if [[ -n ${postgres_folder:-} ]]; then
        halt_postgres || true
        rm -rf "$postgres_folder"
    fi
    if [[ -n ${s3_folder:-} ]]; then
        { kill -KILL "$s3_process" && wait "$s3_process"; } 2>/dev/null || true
        rm -rf "$s3_folder"
    fi
}
