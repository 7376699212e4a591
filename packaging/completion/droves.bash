# Completion for droves in Bash. The program itself says what may come next.
_droves() {
  local words=() word glued= lines line
  # Bash breaks words at = and : too.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
    if ((${#words[@]})) && [[ $word == [=:] || $glued && $word ]]; then
      words[${#words[@]} - 1]+=$word
    else
      words+=("$word")
    fi
    if [[ $word == [=:] ]]; then glued=yes; else glued=; fi
  done
  local typed=${words[${#words[@]} - 1]}
  local kept=${typed%"${typed##*[=:]}"}

  COMPREPLY=()
  lines=$("${1/#\~/$HOME}" --complete "${words[@]}" 2>/dev/null) || return 0
  while IFS=$'\t' read -r line _; do
    if [[ $line == :files ]]; then
      compopt -o filenames 2>/dev/null
      while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "${typed#"$kept"}")
    elif [[ $line ]]; then
      COMPREPLY+=("${line#"$kept"}")
      if [[ $line == *[=:] ]]; then compopt -o nospace 2>/dev/null; fi
    fi
  done <<<"$lines"
  return 0
}
complete -F _droves droves
