"""A scenario with one of everything that `explain` and the inspector show."""

# Nobody moves unless it is told to. Both farmers make the hut their home on tick 0. Farmer 0, at
# (10, 10), is thirsty, and farmer 1, at (30, 10), is not.
FARM = """\
[params]
gloom = { value = 0, min = 0, max = 1 }
wet = { value = 0, min = 0, max = 1 }

[labels]
trades = ["idler", "reaper"]
goods = ["corn", "wood"]
skies = ["fair", "foul"]

[world]
size = [40, 40]
day = 10
ground = "#204060"
vars = { sky = { label = "skies", start = "'foul'" }, dark = "gloom", yield = { per = "goods" } }
look = { light = "1 - dark", rain = "wet" }

[traits.beast]
look = { size = 2, color = "#ffffff" }

[traits.worker]
vars.thirst = { start = "0.75 - 0.5 * index", min = 0, max = 1, need = { above = 0.5 } }
actions.rest = { when = "thirst > 0.9", lasts = 5 }

[kinds.cow]
is = ["beast"]
start = 1
place = [10, 16]

[kinds.goat]
is = ["beast"]
start = 1
place = [10, 13]

[kinds.hut]
start = 1
place = [20, 10]
look = { size = 2 }

[kinds.well]
start = 1
place = [14, 10]
vars = { water = 0 }
adverts.draw = { for = "worker", within = 8, when = "target.water > 0", relief = { thirst = 1 } }

[kinds.farmer]
is = ["worker"]
start = 2
place = ["10 + 20 * index", 10]
look = { size = 3, color = "#ff0000" }
brain.needs = { thirst = "thirst" }
vars.job = { label = "trades", start = "'reaper'" }
vars.cheer = { start = 3, need = { below = "2 + 2 * index" } }
vars.sack = { per = "goods", slots = 4, stack = 6, start = { corn = 8, wood = 1 } }
derived = { calling = "job" }
links = { home = { of = "hut" }, boss = { of = "farmer" } }
senses.herd = { of = "beast", within = 8 }
senses.roof = { of = "hut", within = 30 }
senses.far = { of = "hut", within = 99, when = "thirst > 0.8" }
actions.roam = { target = "far" }
actions.idle = { weight = 0.1 }
actions.report = { target = "boss" }
actions.whistle = { weight = 0, lasts = 5 }
rules = [{ do = "home = roof" }]

[kinds.player]
start = 1
place = [20, 30]
speed = 10
look = { size = 2, color = "#ffff00" }
vars = { goal_x = 0, goal_y = 0 }
actions.walk = { to = ["goal_x", "goal_y"], reach = 0.01, weight = 0 }

[events.siesta]
at = "tick == 3"
for = "farmer"
order = "rest"

[events.song]
at = "tick == 5"
for = "farmer"
order = "whistle"
"""
