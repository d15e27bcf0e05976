# bash completion for profcc, profc++ and profcc-data. Options are read from --help.

_profcc_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_profcc() {
    local word=$2 previous=$3
    if [[ $previous == = && ${COMP_WORDS[COMP_CWORD - 2]} == -fprofile-continuous ]] ||
        [[ $previous == -fprofile-continuous && ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        _profcc_offer 'relocate remap' "${word#=}"
    elif [[ $word == -* ]]; then
        _profcc_offer "$("$1" --help | grep -oE -- ' (--[a-z-]+|-f[a-z-]+)' | sort -u)" "$word"
    fi
}

_profcc_data() {
    local word=$2
    if ((COMP_CWORD == 1)); then
        _profcc_offer "--help --version $("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')" "$word"
    elif [[ $word == -* ]]; then
        _profcc_offer "$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '^  --[a-z-]+')" "$word"
    fi
}

complete -o default -F _profcc profcc profc++
complete -o default -F _profcc_data profcc-data
