#!/usr/bin/env bash
# Tests that a source build, a tarball and a conda package each train in another directory after the checkout is
# deleted.
# shellcheck source=tests/deploy/common.sh
source "$(dirname "$0")/common.sh"

cd "$work_directory"
git clone --quiet "file://$root" checkout
(
  cd checkout
  rattler-build build --recipe deploy/conda --channel conda-forge --output-dir "$work_directory/channel"
  sed -n '/^## From source/,/^## /p' docs/install.md | sed -n '/^cmake/p' |
    sed "s|~/.local|$work_directory/source|" >../install_commands
  micromamba create --quiet --yes --prefix "$work_directory/tools" --file environment.yml
  micromamba run --prefix "$work_directory/tools" bash -e ../install_commands
  micromamba run --prefix "$work_directory/tools" deploy/tarball.sh out ../okra.tar.gz
) >build.log 2>&1 &
wait $! || fail "$(tail -n 40 build.log)" # With || on the subshell itself, set -e would not apply in it.
rm -rf checkout channel/bld

# Checks the okra binary $2, which the method $1 installed.
check_installation() {
  mkdir "work $1" && cd "work $1"
  echo 'extends: Arm' >mine.yaml
  env -i "$2" train mine.yaml --steps 100k --out run 2>log | grep 'mine after 100000 steps' || fail "$1: $(cat log)"
  env -i "$2" check "$root/tests/data/plugin.yaml" >/dev/null || fail "$1 lacks MuJoCo's plugins"
  grep -q 'Apache License' "${2%/bin/okra}"/share/okra/licences/mujoco-*/LICENSE || fail "$1 lacks MuJoCo's licence"
  env -i "$2" check dmc-reacher-hard >/dev/null || fail "$1 lacks dm_control's models"
  grep -q 'Apache License' "${2%/bin/okra}"/share/okra/tasks/dm_control/LICENSE || fail "$1 lacks dm_control's licence"
  cd ..
}
check_installation source "$work_directory/source/bin/okra"

rm -rf tools source
mkdir 'moved é' && tar -xf okra.tar.gz -C 'moved é'
check_installation tarball "$work_directory/moved é/okra/bin/okra"
grep -q 'Apache License' 'moved é'/okra/share/okra/licences/libgrpc-*/LICENSE || fail "the tarball lacks gRPC's licence"
PATH=$root/.envs/build/bin:$PATH cmake -GNinja -S "$root/tests/inference" -B user \
  -DCMAKE_PREFIX_PATH="$work_directory/moved é/okra" >/dev/null
"$root/.envs/build/bin/cmake" --build user >/dev/null
user/controller 'work tarball/run' </dev/null

micromamba create --quiet --yes --prefix "$work_directory/conda" --channel "file://$work_directory/channel" \
  --channel conda-forge okra
check_installation conda "$work_directory/conda/bin/okra"
[[ ! -e conda/bin/python ]] || fail "the conda package depends on Python"
du -h okra.tar.gz channel/linux-64/okra-*
