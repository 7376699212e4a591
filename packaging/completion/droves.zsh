#compdef droves
# Completion for droves in Zsh. The program itself says what may come next.
_droves() {
  local line files
  local -a whole open
  for line in ${(f)"$(${~words[1]} --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
    local word=${line%%$'\t'*} help=${line#*$'\t'}
    case $word in
      :files) files=yes ;;
      *[=:]) open+=("${word//:/\\:}${help:+:$help}") ;;
      *) whole+=("${word//:/\\:}${help:+:$help}") ;;
    esac
  done
  _describe droves whole -- open -S ''
  if [[ $files ]]; then
    compset -P '*='
    _files
  fi
  (( compstate[nmatches] ))
}

# Zsh has loaded this file from its fpath, or else it is being sourced.
if [[ $funcstack[1] == _droves ]]; then _droves "$@"; else compdef _droves droves; fi
