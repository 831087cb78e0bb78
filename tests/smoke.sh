#!/usr/bin/env bash
# Checks a running server, with curl alone. Changes nothing.
#
#   READROOM_TOKEN=... tests/smoke.sh URL [FILE]
#
# FILE is a text file in the workspace. Without it, the first that a search finds is read.
set -uo pipefail

if [[ $# -lt 1 || -z ${READROOM_TOKEN:-} ]]; then
  echo "usage: READROOM_TOKEN=... $0 URL [FILE]" >&2
  exit 2
fi
url=${1%/}
url=${url%/mcp}
file=${2:-}
file=${file//\\/\\\\}
file=${file//\"/\\\"}
failures=0

# Sets status and body. The token goes by stdin, which other users cannot see as they can a command line.
request() {
  local token=$1 path=$2 reply
  shift 2
  reply=$(curl --silent --show-error --max-time 60 --write-out '\n%{http_code}' --header @- "$@" "$url$path" \
    2>&1 <<<"${token:+Authorization: Bearer $token}")
  status=${reply##*$'\n'}
  body=${reply%$'\n'*}
}

rpc() {
  request "$1" /mcp --header 'Content-Type: application/json' \
    --data '{"jsonrpc":"2.0","id":1,"method":"'"$2"'","params":'"$3"'}'
}

call() {
  rpc "$READROOM_TOKEN" tools/call '{"name":"'"$1"'","arguments":'"$2"'}'
}

# expect WHAT STATUS [TEXT]
expect() {
  if [[ $status == "$2" && $body == *"${3:-}"* ]]; then
    echo "ok    $1"
  else
    echo "FAIL  $1: HTTP $status ${body:0:300}"
    failures=$((failures + 1))
  fi
}

request '' /healthz
expect 'healthy' 200 ok
rpc '' tools/list '{}'
expect 'no token is refused' 401
rpc not-the-token-of-anyone tools/list '{}'
expect 'a wrong token is refused' 401
rpc "$READROOM_TOKEN" tools/list '{}'
expect 'tools are listed' 200 '"name":"read_file"'

if [[ -z $file ]]; then
  call search_text '{"pattern":".","regex":true,"files_only":true}'
  first_line='"text":"(([^"\\]|\\[^n])+)'
  [[ $body =~ $first_line ]] && file=${BASH_REMATCH[1]}
fi
call read_file '{"path":"'"$file"'","limit":5}'
expect 'a file is read' 200 '"isError":false'

call read_file '{"path":"../readroom-smoke-test"}'
expect 'a path outside is refused' 200 'is outside the workspace'

exit $((failures > 0))
