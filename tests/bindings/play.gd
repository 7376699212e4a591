# Runs the addon's game, and prints its state as a line of JSON after each step. If DROVES_TICKS is
# set, it hurries to about that tick, and prints only that and the hash.
extends SceneTree

var game: Node = load("res://addons/droves/demo/game.tscn").instantiate()
var last_tick := OS.get_environment("DROVES_TICKS").to_int()


func _initialize() -> void:
	var world: DrovesWorld = game.get_node("World")
	if last_tick > 0:
		world.ticks_per_second = 1000
	world.ticked.connect(report, CONNECT_DEFERRED if last_tick == 0 else 0)
	root.add_child(game)


func report(tick: int) -> void:
	if last_tick > 0:
		if tick >= last_tick:
			print("hash ", tick, " ", game.world.sim.get_hash())
			quit()
		return
	var to_screen: Transform2D = game.get_canvas_transform() * game.view.global_to_world().affine_inverse()
	var watchers := Array(to_screen * game.watchers).map(func(at): return [at.x, at.y])
	var state := {
		tick = tick, x = game.place.x, y = game.place.y, door = game.is_door_open, watchers = watchers,
		shots = game.shots_at_player, notice = game.notice, explanation = game.explainer.get_text()
	}
	print(JSON.stringify(state))
