#!/usr/bin/env bash
# Runs a fresh, tuned RabbitMQ in the foreground on loopback, until it is sent SIGTERM.
#   micromamba create -y -p PREFIX -c conda-forge rabbitmq-server
#   taskset -c 0 bash rabbitmq.sh PREFIX DATA_PARENT [AMQP_PORT DISTRIBUTION_PORT EPMD_PORT]
# AMQP 1.0 on port 25673 unless another is given, with user and password "bench". TYPE is classic or quorum:
#   /queues/TYPE0 to /queues/TYPE31
#   /exchanges/TYPE-fanout1 and /exchanges/TYPE-fanout10, which copy to the first 1 and 10 of those queues
# Quorum queues sync before accepting; classic queues do not.
set -euo pipefail
prefix=$1
data=$(mktemp -d "$2/rabbitmq.XXXXXX")
amqp_port=${3:-25673} distribution_port=${4:-25674} epmd_port=${5:-24369}

cat >"$data/rabbitmq.conf" <<CONF
listeners.tcp.1 = 127.0.0.1:$amqp_port
distribution.listener.interface = 127.0.0.1
definitions.import_backend = local_filesystem
definitions.local.path = $data/definitions.json
log.console = false
CONF
echo '[{rabbit,[{max_link_credit,2000},{max_incoming_window,4000},{max_queue_credit,2000}]}].' >"$data/advanced.config"
echo '[].' >"$data/plugins"

durable='"vhost":"/","durable":true,"auto_delete":false'
to_queue='"vhost":"/","destination_type":"queue","routing_key":"","arguments":{}'
queues= exchanges= bindings=
for type in classic quorum; do
  for n in {0..31}; do
    queues+="${queues:+,}{\"name\":\"$type$n\",$durable,\"arguments\":{\"x-queue-type\":\"$type\"}}"
  done
  for copies in 1 10; do
    exchange=$type-fanout$copies
    exchanges+="${exchanges:+,}{\"name\":\"$exchange\",\"type\":\"fanout\",$durable,\"arguments\":{}}"
    for ((n = 0; n < copies; n++)); do
      bindings+="${bindings:+,}{\"source\":\"$exchange\",\"destination\":\"$type$n\",$to_queue}"
    done
  done
done
cat >"$data/definitions.json" <<JSON
{"vhosts":[{"name":"/"}],"users":[{"name":"bench","password":"bench","tags":[]}],
 "permissions":[{"user":"bench","vhost":"/","configure":".*","write":".*","read":".*"}],
 "queues":[$queues],"exchanges":[$exchanges],"bindings":[$bindings]}
JSON

export PATH=$prefix/bin:$PATH ERL_EPMD_ADDRESS=127.0.0.1 ERL_EPMD_PORT=$epmd_port
export RABBITMQ_NODENAME=bench@localhost RABBITMQ_DIST_PORT=$distribution_port
export RABBITMQ_CONFIG_FILE=$data/rabbitmq.conf RABBITMQ_ADVANCED_CONFIG_FILE=$data/advanced.config
export RABBITMQ_ENABLED_PLUGINS_FILE=$data/plugins RABBITMQ_MNESIA_BASE=$data/db RABBITMQ_LOG_BASE=$data/log
export RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}'

epmd -address 127.0.0.1 -port "$ERL_EPMD_PORT" &
epmd=$!
HOME=$data rabbitmq-server &
server=$!
trap 'kill $server 2>/dev/null && wait $server; kill $epmd; rm -rf "$data"' EXIT
trap 'exit 0' TERM INT
wait $server
