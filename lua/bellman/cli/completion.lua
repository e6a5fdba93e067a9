-- bellman completion SHELL. The scripts know no option: they ask `bellman --complete` at each Tab.
local SCRIPTS = {}

SCRIPTS.bash = [=[
# Completes the bellman command in bash.
_bellman() {
  local words=() reply=() files=() line=${COMP_LINE:0:COMP_POINT} word i
  # Bash also splits at = and :, so join the pieces that no space parts.
  for ((i = 0; i <= COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if ((i == 0)) || [[ $line == [[:space:]]* ]]; then words+=(""); fi
    line=${line#"${line%%[![:space:]]*}"}
    words[-1]+=${line:0:${#word}}
    line=${line:${#word}}
  done
  mapfile -t reply < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
  COMPREPLY=()
  for word in "${reply[@]:1}"; do
    word=${word%%$'\t'*}
    COMPREPLY+=("${word#--*=}")
  done
  [[ ${reply[0]-} == files ]] || return 0
  if ((${#COMPREPLY[@]} == 0)); then
    compopt -o default
  else
    compopt -o filenames
    mapfile -t files < <(compgen -f -- "$2")
    COMPREPLY+=("${files[@]}")
  fi
}
complete -F _bellman bellman
]=]

SCRIPTS.zsh = [=[
#compdef bellman
_bellman() {
  local -a reply offered
  local result=1
  reply=("${(@f)$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
  offered=("${(@)reply[2,-1]/$'\t'/:}")
  compset -P 1 '--*=' && offered=("${(@)offered#--*=}")
  _describe bellman offered && result=0
  [[ $reply[1] == files ]] && _files && result=0
  return result
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _bellman "$@"; else compdef _bellman bellman; fi
]=]

SCRIPTS.fish = [=[
# Completes the bellman command in fish.
function __bellman_complete
    set -l words (commandline -opc) (commandline -ct)
    set -l reply ($words[1] --complete $words[2..] 2>/dev/null)
    string join \n -- $reply[2..]
    test "$reply[1]" = files
end
complete -c bellman -f -a '(__bellman_complete)'
complete -c bellman -F -n '__bellman_complete >/dev/null'
]=]

local function declare(parser)
  parser:argument("SHELL", "The shell."):target("shell"):choices { "bash", "zsh", "fish" }
end

local function prepare(given)
  return function() io.stdout:write(SCRIPTS[given.shell]) end
end

---@type bellman.cli.Command
return { declare = declare, prepare = prepare }
