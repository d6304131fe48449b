# Completion for tracelane and tracelane-cli. Commands and options come from --help, so they are never out of date.
# shellcheck shell=bash

_tracelane() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 command=() choices
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    [[ $program != *-cli ]] || command=("${COMP_WORDS[1]}")
    case $previous in
    --input-format) choices='psf psf-snapshot btf btf-parallella litl otf2 ctf ftrace systemview vads' ;;
    --machine) choices='x86_64 i686 aarch64 armv7l riscv64 ppc64 ppc s390x' ;;
    --output-format) [[ ${command[0]} = render ]] && choices='png svg pdf' || choices='own perfetto btf vcd' ;;
    --layout) choices='be32 le32 be30 le30 be48 le48 be56 le56' ;;
    --time-scale) choices='ps ns us ms s' ;;
    --theme) choices='light dark' ;;
    --flow) choices='none rts-cts xon-xoff' ;;
    --dtr | --rts) choices='on off' ;;
    --list)
        choices='tasks isrs regions counters cpu_times cpu_shares last_states'
        [[ ${command[0]} != memory ]] || choices='heaps heap_users blocks stacks'
        ;;
    --recorder) choices='percepio systemview zephyr' ;;
    --baud) choices='115200 230400 460800 921600 1000000 2000000 3000000' ;;
    --port) choices=$(compgen -G '/dev/tty[AU]*'; compgen -G '/dev/serial/by-id/*') ;;
    *)
        if [[ $program = *-cli && $COMP_CWORD -eq 1 ]]; then
            choices="--help --version $(LC_ALL=C "$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\) .*/\1/p')"
        elif [[ $word = -* ]]; then
            choices=$(LC_ALL=C "$program" "${command[@]}" --help 2>/dev/null | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word") # with none, bash offers files
}

complete -o default -F _tracelane tracelane tracelane-cli
