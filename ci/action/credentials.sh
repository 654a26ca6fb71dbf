# shellcheck shell=bash
# Sourced by a step whose git must read private repositories. Git gets GH_TOKEN only when this
# server asks for a password, and nothing is stored.

set_for_git() {
  local count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((count + 1))
}

# shellcheck disable=SC2016
set_for_git "credential.$GITHUB_SERVER_URL.helper" \
  '!printf "username=x-access-token\npassword=%s\n" "$GH_TOKEN"; :'
# Submodules are often named by their SSH address, for which a job has no key.
set_for_git "url.$GITHUB_SERVER_URL/.insteadOf" "git@${GITHUB_SERVER_URL#*://}:"
