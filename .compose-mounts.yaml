# For compose.yaml: the workspace's mount, under each spelling of READROOM_WRITABLE that the server takes.
# Compose cannot compare a variable with a value, but it can choose a service to extend by name.
# In the short form of a mount, a bare name like `data` would be taken for a volume's.
x-mount: &mount
  type: bind
  source: ${WORKSPACE:-.}
  target: /workspace
  bind: {create_host_path: false}
x-read-only: &ro
  volumes: [{<<: *mount, read_only: true}]
x-writable: &rw
  volumes: [*mount]

services: {
  "1": *rw, "true": *rw, "truE": *rw, "trUe": *rw, "trUE": *rw, "tRue": *rw, "tRuE": *rw, "tRUe": *rw,
  "tRUE": *rw, "True": *rw, "TruE": *rw, "TrUe": *rw, "TrUE": *rw, "TRue": *rw, "TRuE": *rw, "TRUe": *rw,
  "TRUE": *rw, "yes": *rw, "yeS": *rw, "yEs": *rw, "yES": *rw, "Yes": *rw, "YeS": *rw, "YEs": *rw,
  "YES": *rw, "on": *rw, "oN": *rw, "On": *rw, "ON": *rw,
  "0": *ro, "false": *ro, "falsE": *ro, "falSe": *ro, "falSE": *ro, "faLse": *ro, "faLsE": *ro, "faLSe": *ro,
  "faLSE": *ro, "fAlse": *ro, "fAlsE": *ro, "fAlSe": *ro, "fAlSE": *ro, "fALse": *ro, "fALsE": *ro, "fALSe": *ro,
  "fALSE": *ro, "False": *ro, "FalsE": *ro, "FalSe": *ro, "FalSE": *ro, "FaLse": *ro, "FaLsE": *ro, "FaLSe": *ro,
  "FaLSE": *ro, "FAlse": *ro, "FAlsE": *ro, "FAlSe": *ro, "FAlSE": *ro, "FALse": *ro, "FALsE": *ro, "FALSe": *ro,
  "FALSE": *ro, "no": *ro, "nO": *ro, "No": *ro, "NO": *ro, "off": *ro, "ofF": *ro, "oFf": *ro,
  "oFF": *ro, "Off": *ro, "OfF": *ro, "OFf": *ro, "OFF": *ro,
}
