# What 50,000 drawn agents cost Godot's main thread, apart from the renderer: the node, its signals
# and a view, at 60 frames and 20 ticks a second. Run it in a project that has the addon:
#
#   godot --headless --script godot_frames.gd
extends SceneTree

const FRAMES := 600
const WARM_UP := 30
const CASES := {"boids": {"birds": 50000}, "bench": {"n": 50000}}


func _initialize() -> void:
	Engine.max_fps = 60
	print("scenario  view  agents  median ms  mean ms  99% ms  ticks  signals")
	for scenario: String in CASES:
		await measure(scenario, "2D", DrovesView2D.new())
		await measure(scenario, "3D", DrovesView3D.new())
	await measure("bench", "2D", DrovesView2D.new(), true)
	quit()


func measure(scenario: String, label: String, view: Node, hears_deaths := false) -> void:
	var world := DrovesWorld.new()
	world.scenario = scenario
	world.params = CASES[scenario]
	view.world = world
	var signals := [0]
	if hears_deaths:
		world.agent_died.connect(func(_event): signals[0] += 1)
	root.add_child(world)
	root.add_child(view)
	await world.loaded
	world.set_process(false)
	view.set_process(false)
	var times: Array[float] = []
	for frame in WARM_UP + FRAMES:
		await process_frame
		var start := Time.get_ticks_usec()
		world._process(1.0 / 60)
		view._process(1.0 / 60)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	times = times.slice(WARM_UP)
	times.sort()
	world.finish_step()
	var drawn: int = view.multimeshes.values().reduce(func(sum, each): return sum + each.instance_count, 0)
	var mean: float = times.reduce(func(sum, each): return sum + each) / FRAMES
	var figures := [drawn, times[FRAMES / 2], mean, times[FRAMES * 99 / 100], world.sim.get_world().tick]
	print("%-9s %-4s %7d %10.2f %8.2f %7.2f %6d %8d" % ([scenario, label] + figures + signals))
	view.free()
	world.free()
