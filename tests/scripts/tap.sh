# shellcheck shell=bash
# Reporting for the tests that are scripts, in the Test Anything Protocol.
set -u
tests_run=0
work=$(mktemp -d)
trap 'rm -rf "$work"; echo "1..$tests_run"' EXIT

# expect NAME STATUS PATTERN COMMAND...: the command must exit with STATUS ("failure" for any but 0), and its
# output, joined into one line, must match the extended regular expression.
expect() {
  local name=$1 wanted=$2 pattern=$3 output status=0
  shift 3
  output=$("$@" 2>&1) || status=$?
  [[ $wanted == failure && $status != 0 ]] && wanted=$status
  tests_run=$((tests_run + 1))
  if [[ $status == "$wanted" && ${output//$'\n'/ } =~ $pattern ]]; then
    echo "ok $tests_run - $name"
  else
    echo "not ok $tests_run - $name"
    printf 'wanted status %s and /%s/, got status %s and:\n%s\n' "$wanted" "$pattern" "$status" "$output" | sed 's/^/# /'
  fi
}

skip() {
  tests_run=$((tests_run + 1))
  echo "ok $tests_run - $1 # SKIP $2"
}

# Open MPI: on this machine only, with more ranks than cores, and in a container that runs as root.
allow_local_mpi() {
  export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1
  export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}
