# shellcheck shell=bash
# Sourced by a step whose git may have to reach this server. Git gets GH_TOKEN, if the step has one,
# only when the server asks for a password, and nothing is stored.

set_for_git() {
  local count=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((count + 1))
}

has_ssh_key() {
  [[ -n ${SSH_AUTH_SOCK:-}${GIT_SSH_COMMAND:-}$(git config core.sshCommand 2>/dev/null) ]] ||
    compgen -G "$HOME/.ssh/id_*" >/dev/null
}

if [[ -n ${GH_TOKEN:-} ]]; then
  # The empty one turns off the runner's own helpers, which could store the token.
  set_for_git "credential.$GITHUB_SERVER_URL.helper" ""
  # shellcheck disable=SC2016
  set_for_git "credential.$GITHUB_SERVER_URL.helper" \
    '!printf "username=x-access-token\npassword=%s\n" "$GH_TOKEN"; :'
fi
# Submodules are often named by their SSH address, for which most jobs have no key.
has_ssh_key || set_for_git "url.$GITHUB_SERVER_URL/.insteadOf" "git@${GITHUB_SERVER_URL#*://}:"
