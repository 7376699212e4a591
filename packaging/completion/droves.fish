# Completion for droves in Fish. The program itself says what may come next.
function __droves_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    for line in ($words[1] --complete $words[2..-1] "$typed" 2>/dev/null)
        if test "$line" = :files
            set -l kept (string match --regex '^.*=' -- "$typed")
            printf '%s\n' "$kept"(__fish_complete_path (string replace --regex '^.*=' '' -- "$typed"))
        else
            echo $line
        end
    end
end
complete --command droves --no-files --arguments '(__droves_complete)'
