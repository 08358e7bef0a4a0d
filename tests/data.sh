# Finds the outside test data, for the scripts that source this after cmake/setup.sh.
# GUIDEWAY_TEST_DATA wins if it is set, even to nothing. Otherwise any archives in ../shared/data,
# beside the repository, are unpacked into build/data.

unpack_test_data() {
  local archive stamp
  for archive in "$root"/../shared/data/*.tar.xz; do
    [[ -f $archive ]] || continue
    GUIDEWAY_TEST_DATA=$root/build/data
    stamp=$GUIDEWAY_TEST_DATA/.$(basename "$archive")
    [[ ! -e $stamp || $archive -nt $stamp ]] || continue
    echo "Unpacking $(basename "$archive")"
    mkdir -p "$GUIDEWAY_TEST_DATA"
    tar -xf "$archive" -C "$GUIDEWAY_TEST_DATA" --no-same-owner
    touch -r "$archive" "$stamp"
  done
}

if [[ -z ${GUIDEWAY_TEST_DATA+set} ]]; then
  GUIDEWAY_TEST_DATA=
  unpack_test_data
elif [[ -n $GUIDEWAY_TEST_DATA ]]; then
  GUIDEWAY_TEST_DATA=$(cd "$GUIDEWAY_TEST_DATA" && pwd)
fi
export GUIDEWAY_TEST_DATA
