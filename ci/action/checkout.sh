#!/usr/bin/env bash
# Brings the workspace to COMMIT, with its history and that of the branch TARGET. Unlike
# actions/checkout, this never empties a workspace that earlier steps have prepared.
# Without a COMMIT it only makes sure of a repository that knows its origin.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=scripts/setup.sh
source "$here/../../scripts/setup.sh"
# shellcheck source=ci/action/credentials.sh
source "$here/credentials.sh"
cd "$GITHUB_WORKSPACE"

patiently() { "$@" || { sleep 2 && "$@"; } || { sleep 10 && "$@"; }; }

is_new=false
if [[ ! -e .git ]]; then
  git init --quiet
  is_new=true
fi
# In a container, the workspace belongs to another user, and git refuses that.
if ! git rev-parse --git-dir >/dev/null 2>&1; then git config --global --add safe.directory "$PWD"; fi
if ! git config remote.origin.url >/dev/null; then
  git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
fi
if [[ -z $COMMIT ]]; then exit; fi

wanted=("$COMMIT" ${TARGET:+"+refs/heads/$TARGET:refs/remotes/origin/$TARGET"})
if [[ $(git rev-parse --is-shallow-repository) == true ]]; then wanted+=(--unshallow); fi
patiently git fetch --quiet --force --tags --no-recurse-submodules origin "${wanted[@]}"

export GIT_LFS_SKIP_SMUDGE=1
if $is_new; then
  git update-ref --no-deref HEAD "$COMMIT"
  git read-tree HEAD
  git ls-files --deleted -z | git checkout-index -z --stdin
  git update-index -q --refresh || true
elif ! git checkout --quiet --detach "$COMMIT"; then
  echo "Changes in the workspace are in the commit's way, so its tracked files are replaced."
  git checkout --quiet --force --detach "$COMMIT"
fi
base=$COMMIT
if [[ -n $TARGET ]]; then base=$(git merge-base "refs/remotes/origin/$TARGET" HEAD || echo "$COMMIT"); fi
echo "base=$base" >>"$GITHUB_OUTPUT"

# The build may not need what cannot be fetched. If it does, tare says what is missing.
if [[ $SUBMODULES == true && -e .gitmodules ]]; then
  git submodule --quiet update --init --recursive || echo "Some submodules could not be fetched."
  # shellcheck disable=SC2016
  git submodule --quiet foreach --recursive \
    '[ "$(git rev-parse --is-shallow-repository)" = false ] || git fetch --quiet --unshallow --tags || :'
fi
if [[ $LFS == true ]] && git grep --quiet --recurse-submodules filter=lfs -- '*.gitattributes'; then
  pull='git lfs install --local --skip-repo >/dev/null && git lfs pull'
  { command -v git-lfs >/dev/null || install_packages git-lfs; } &&
    sh -c "$pull" && git submodule --quiet foreach --recursive "$pull" && git lfs fetch origin "$base" ||
    echo "Some Git LFS files could not be fetched."
fi
