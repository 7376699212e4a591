# Runs inside Godot, in a project that has the addon, tests/capi/data and this script.
# It prints "FAILED" for each check that does, and "done" at the end.
extends SceneTree


func expect(actual: Variant, expected: Variant) -> void:
	if str(actual).replace(".0", "") != str(expected).replace(".0", ""):
		print("FAILED: expected ", expected, ", not ", actual)


func _initialize() -> void:
	check_methods()
	check_a_games_loop()
	await check_the_node()
	await check_walls_and_views()
	print("done")
	quit()


func check_methods() -> void:
	var sim := Droves.new()
	var other := Droves.new()
	expect(sim.load_scenario("res://data/pasture.toml", 1, {"gain": 2}), true)
	expect(other.load_text(FileAccess.get_file_as_string("res://data/pasture.toml"), 1, {gain = 2}), true)
	expect(sim.set_option(Droves.OPTION_RECORD_INPUTS, 1) and sim.watch(null, Droves.DIED), true)
	expect(sim.set_var("gold", 12.5) and sim.set_param("brood", 1), true)
	expect(sim.set_value("cow", 0, "home", 0) and sim.move("cow", 1, 77, 20), true)
	expect(sim.order("cow", 1, "bolt") and sim.kill("cow", [2, 3]) and sim.step(2), true)
	expect(sim.spawn("cow", {"x": 1, "y": 2}), 4)

	expect([sim.get_kinds(), sim.get_shape("cow"), sim.count("fly")], [["barn", "cow", "fly"], 1, 2])
	expect([sim.get_vars(), sim.get_actions("cow")], [["gold", "graves", "mood"], ["bolt", "graze"]])
	expect([sim.get_columns("fly")[1], sim.get_labels(null, "mood")], ["x", ["calm", "cross"]])
	expect([sim.get_var("gold"), sim.get_param("gain"), sim.get_value("cow", 0, "feed")], [12.5, 2, 11])
	expect([sim.read("cow", "x"), sim.read("cow", "age")], [[10, 77, 1], [2, 2, 0]])
	expect([sim.read("cow", "home"), sim.is_alive("cow", 2)], [[0, -1, -1], false])
	expect(sim.read_looks("barn").slice(0, 8), [1, -0.0, 0, 5, 0, 1, 0, 5])
	expect(sim.find_in_circle("cow", 77, 30, 1), [1])
	expect(sim.explain("cow", 0).left(15), "cow:0 on tick 2")
	var death: Dictionary = sim.take_events()[1]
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

	write("res://heir.toml", "extends = 'data/pasture.toml'")
	sim.load_scenario("res://heir.toml")
	expect(sim.take_warnings().left(24), "res://data/pasture.toml:")

	sim.load_scenario("res://data/yard.toml")
	expect(sim.find_path(4.5, 0.5, 6.5, 0.5).map(func(bend): return int(bend.y)), [0, 7, 7, 0])
	expect(sim.cast_ray(4.5, 0.5, 6.5, 0.5), {"hit": true, "position": Vector2(5, 0.5)})


func check_a_games_loop() -> void:
	var sim := Droves.new()
	sim.load_scenario("res://data/guards.toml")
	sim.set_value("guard", 0, "heading", PI / 2)
	expect(sim.keep_frame("guard", ["target.bat"]) and sim.watch("bat", Droves.DIED), true)
	expect(sim.order_at("guard", 0, "hunt", "bat", 1) and sim.step() and sim.step_async(3), true)
	expect([sim.read_frame("guard", "y", 0.5), sim.read_frame("guard", "target.bat")], [[15], [1]])
	# The guard faces south, which is Godot's z.
	var looks: PackedFloat32Array = sim.read_looks_3d("guard", 0.5, true)
	expect(Array(looks.slice(0, 12)).map(roundi), [0, 0, -1, 10, 0, 1, 0, 0, 1, 0, 0, 15])
	expect(sim.set_many("bat", [0], {"x": PackedFloat32Array([3])}) and sim.slide("rat", 0, 1, 0), true)
	expect(sim.order("guard", 0, "wave") and sim.wait(), true)
	expect([sim.read("bat", "x"), sim.read("rat", "x")], [[3], [16]])
	expect(sim.take_events()[0].other_kind, "guard")
	expect(sim.step(3) and sim.end_action("guard", 0, "wave", false) and sim.step(), true)
	expect(sim.get_value("guard", 0, "undone"), 1)
	expect(sim.watch(null, Droves.BORN | Droves.DIED) and sim.kill("rat", [0]), true)
	var born: int = sim.spawn("bat")
	expect(sim.take_events(Droves.BORN).map(func(event): return [event.kind, event.id]), [["bat", born]])
	expect(sim.take_events(), [])


func write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func new_world(scenario: String) -> DrovesWorld:
	var world := DrovesWorld.new()
	world.scenario = scenario
	world.ticks_per_second = 200
	return world


func check_the_node() -> void:
	write("res://mine.toml", "extends = 'data/pasture.toml'")
	var world := new_world("res://mine.toml")
	var names := world.get_property_list().map(func(property): return property.name)
	expect(["params/gain" in names, world.get("params/side")], [true, 100])
	world.set("params/gain", 10)
	world.set("params/side", 100)
	expect(world.params, {"gain": 10})
	root.add_child(world)
	var death: Dictionary = await world.agent_died
	expect([death.name, death.tick], ["burst", 9])

	world.ticks_per_second = 0
	expect(world.start(), true)
	world.sim.step(2)
	expect(world.save_game("user://cows.snap") and world.save_game("user://cows.snap"), true)
	# A file's time is in whole seconds.
	await create_timer(1.1).timeout
	write("res://mine.toml", "extends = 'data/pasture_patched.toml'")
	var report := "'pride' of 'cow' is new, and has its updated value\n"
	expect(await world.updated, report)
	world.sim.step(3)
	expect(world.load_game("user://cows.snap"), true)
	expect([world.sim.get_world().tick, world.sim.get_value("cow", 0, "pride")], [2, 10])
	var failures := []
	world.failed.connect(failures.append)
	expect([world.load_game("user://none"), world.load_game("res://mine.toml")], [false, false])
	expect([failures.size(), world.sim.get_world().tick], [2, 2])
	world.queue_free()


func tile_map_with_a_wall_at(cell: Vector2i) -> TileMapLayer:
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(32, 16, false, Image.FORMAT_RGB8))
	layer.tile_set.add_source(atlas, 0)
	for column in 2:
		atlas.create_tile(Vector2i(column, 0))
	atlas.get_tile_data(Vector2i(1, 0), 0).add_collision_polygon(0)
	layer.set_cell(cell, 0, Vector2i(1, 0))
	layer.set_cell(Vector2i.ZERO, 0, Vector2i(0, 0))
	return layer


func check_walls_and_views() -> void:
	var world := new_world("res://data/yard.toml")
	var flat := DrovesView2D.new()
	var solid := DrovesView3D.new()
	var layer := tile_map_with_a_wall_at(Vector2i(1, 3))
	layer.position.x = 16
	flat.world = world
	solid.world = world
	for node: Node in [world, flat, solid, layer]:
		root.add_child(node)
	await world.ticked
	expect(world.set_walls(layer, flat.global_to_world()), true)
	# Seven tiles are the scenario's own wall.
	expect([world.sim.get_blocked().count(1), world.sim.is_blocked(2.5, 3.5)], [8, true])
	await process_frame
	await process_frame
	expect([flat.multimeshes["dog"].instance_count, solid.multimeshes["dog"].instance_count], [1, 1])
	expect(flat.multimeshes.keys(), ["cell", "player", "dog", "gull"])
