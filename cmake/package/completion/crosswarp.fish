# fish asks crosswarp itself, and offers file names too.
function __crosswarp_complete
    set -l typed (commandline -opc)
    set -l begun (commandline -ct)
    $typed[1] __complete $typed[2..-1] "$begun" 2>/dev/null
end
complete -c crosswarp -a '(__crosswarp_complete)'
