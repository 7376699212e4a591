# Times one of Ark.jl's entries in a checkout of ABMFrameworksComparison, for against_peers.py.
#
#   julia --project=CHECKOUT time_ark.jl CHECKOUT MODEL ticks=N seeds=N PARAM=VALUE...
#
# It compiles the entry by running it, and prints the versions. Then, for each line that it reads,
# it runs the seeds from 1 upward and prints their times as plain_models does.

using Random: Xoshiro

const CHECKOUT, MODEL = abspath(ARGS[1]), ARGS[2]
const PARAMS = Dict(name => parse(Float64, value) for (name, value) in split.(ARGS[3:end], '='))
const ENTRIES = Dict("wolfsheep" => "WolfSheep", "flocking" => "Flocking", "schelling" => "Schelling")
const ENTRY = ENTRIES[MODEL]

include(joinpath(CHECKOUT, ENTRY, "Ark", "$ENTRY.jl"))

whole(name) = floor(Int, PARAMS[name])

"The entry's function that makes a world, and what it takes after the generator."
function constructor()
    side = whole("side")
    if MODEL == "wolfsheep"
        animals = whole("sheep0"), whole("wolves0")
        births = PARAMS["sheep_births"], PARAMS["wolf_births"]
        wolfsheep_model, (animals..., (side, side), whole("regrowth"), births...)
    elseif MODEL == "flocking"
        flocking_model, (float.((side, side)), whole("birds"), PARAMS["vision"])
    else
        schelling_model, (whole("people"), (side, side), whole("wanted"), whole("sight"))
    end
end

function time_seeds(make, arguments, ticks, seeds)
    map(1:seeds) do seed
        rng = Xoshiro(seed)
        setting_up = @elapsed world = make(rng, arguments...)
        stepping = @elapsed step!(world, rng, ticks)
        """{"setup_seconds":$setting_up,"seconds":$stepping}"""
    end
end

function serve()
    make, arguments = constructor()
    time_seeds(make, arguments, whole("ticks"), 1)
    println("Ark.jl $(pkgversion(Ark)) on Julia $VERSION")
    flush(stdout)
    for _ in eachline(stdin)
        GC.gc()
        println('[', join(time_seeds(make, arguments, whole("ticks"), whole("seeds")), ','), ']')
        flush(stdout)
    end
end

serve()
