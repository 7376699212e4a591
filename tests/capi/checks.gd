# Runs inside Godot, in the sample project. It prints "FAILED" for each check that does.
# If DROVES_PICTURE is set, it also saves the screen to that file.
extends SceneTree

const Droves = preload("res://droves.gdns")
const MOST_FRAMES = 500


func expect(actual, expected) -> void:
	if str(actual) != str(expected):
		print("FAILED: expected ", expected, ", not ", actual)


# An error in a script ends only its function, and would leave Godot running.
func _idle(_delta: float) -> bool:
	return Engine.get_idle_frames() > MOST_FRAMES


func _initialize() -> void:
	check_methods()
	yield(check_sample(), "completed")
	print("done")
	quit()


func check_methods() -> void:
	var file := File.new()
	file.open(OS.get_environment("DROVES_PASTURE"), File.READ)
	var sim = Droves.new()
	var other = Droves.new()
	for each in [sim, other]:
		expect(each.load_text(file.get_as_text(), 1, {"gain": 2}), true)
	expect(sim.set_option(4, 1) and sim.watch(null, 2), true)
	expect(sim.set_var("gold", 12.5) and sim.set_param("brood", 1), true)
	expect(sim.set_value("cow", 0, "home", 0) and sim.move("cow", 1, 77, 20), true)
	expect(sim.order("cow", 1, "bolt") and sim.kill("cow", [2, 3]) and sim.step(2), true)
	expect(sim.spawn("cow", {"x": 1, "y": 2}), 4)

	expect([sim.get_kinds(), sim.get_shape("cow"), sim.count("fly")], [["barn", "cow", "fly"], 1, 2])
	expect([sim.get_var("gold"), sim.get_param("gain"), sim.get_value("cow", 0, "feed")], [12.5, 2, 11])
	expect([sim.read("cow", "x"), sim.read("cow", "age")], [[10, 77, 1], [2, 2, 0]])
	expect([sim.read("cow", "home"), sim.is_alive("cow", 2)], [[0, -1, -1], false])
	expect(sim.read_looks("barn")[3], 5)
	expect(sim.find_in_circle("cow", 77, 30, 1), [1])
	expect(sim.explain("cow", 0).left(15), "cow:0 on tick 2")
	var death = sim.take_events()[1]
	expect([death.kind, death.id, death.name, death.x], ["cow", 3, "killed", 40])

	expect(other.play_inputs(sim.take_inputs()) and other.step(2), true)
	expect(other.get_hash(), sim.get_hash())
	expect([other.get_other_revision(), other.get_rules_revision() > 1], [0, true])
	expect("revision" in other.take_warnings(), false)
	expect(sim.step() and other.restore(sim.save()), true)
	expect(other.get_hash(), sim.get_hash())

	expect([sim.move("cow", 2, 0, 0), sim.get_error()], [null, "cow 2 is not alive"])
	expect([sim.count("kühe"), sim.get_error().left(31)], [null, "the scenario has no kind 'kühe'"])
	expect([sim.count(), sim.get_error()], [null, "argument 1 must be a string"])
	expect([sim.step(-1), sim.kill("cow", ["a"]), sim.restore("b")], [null, null, null])


func run_until(scene: Node, tick: int):
	while true:
		yield(self, "idle_frame")
		scene.sim.wait()
		if scene.sim.get_world().tick >= tick:
			return


func check_sample():
	var scene = load("res://frontier.tscn").instance()
	scene.ticks_per_frame = 250
	get_root().size = Vector2(900, 900)
	root.add_child(scene)
	yield(run_until(scene, int(OS.get_environment("DROVES_TICKS"))), "completed")
	var sim = scene.sim
	print("hash ", sim.get_world().tick, " ", sim.get_hash())

	var view = scene.get_node("View")
	var click := InputEventMouseButton.new()
	click.button_index = BUTTON_LEFT
	click.pressed = true
	click.position = view.to_global(Vector2(sim.read("camp", "x")[0], sim.read("camp", "y")[0]))
	root.unhandled_input(click)
	scene.ticks_per_frame = 25
	yield(run_until(scene, sim.get_world().tick + 120), "completed")
	scene.ticks_per_frame = 0
	yield(run_until(scene, 0), "completed")
	expect(scene.deaths.get("raid", 0) > 0, true)
	expect("Died of raid" in scene.get_node("Status").text, true)
	expect(view.herds.keys().size(), sim.get_kinds().size())
	expect(view.ground.get_width(), sim.get_terrain().columns)
	if not OS.has_environment("DROVES_PICTURE"):
		return

	expect(view.herds["settler"].instance_count, sim.count("settler"))
	yield(VisualServer, "frame_post_draw")
	var picture: Image = root.get_texture().get_data()
	picture.flip_y()
	picture.save_png(OS.get_environment("DROVES_PICTURE"))
