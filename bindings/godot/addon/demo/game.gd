extends Node2D
## A small game on the built-in scenario `zone`. The scenario is the whole of its rules: this script
## only passes on the keys, and draws the shots and the door.

const SAVE := "user://escape.snap"
const PLAYER := 0
const SPEED := 7.0
const DOOR := Rect2(213, 222, 6, 3)
const DOOR_REACH := 6.0
const SHOT_SECONDS := 0.2
const MOVES := {
	Vector2.LEFT: [KEY_A, KEY_LEFT],
	Vector2.RIGHT: [KEY_D, KEY_RIGHT],
	Vector2.UP: [KEY_W, KEY_UP],
	Vector2.DOWN: [KEY_S, KEY_DOWN],
}

var place := Vector2.ZERO
var health := 100.0
var is_door_open := false
var watchers := PackedVector2Array()  ## Where those who see the player are.
var shots_at_player := 0
var notice := "Open the door, and get to the helicopter."

var _shots: Array[Dictionary] = []
var _helicopter := Vector2.ZERO

@onready var world: DrovesWorld = $World
@onready var view: DrovesView2D = $View
@onready var explainer: DrovesExplainer = $Hud/Explainer


func _process(delta: float) -> void:
	if not world.is_loaded:
		return
	place = _drawn_place("player")
	$Camera.position = place * view.pixels_per_unit
	for shot in _shots:
		shot.left -= delta
	_shots = _shots.filter(func(shot: Dictionary) -> bool: return shot.left > 0)
	var seen := "Seen by %d" % watchers.size() if watchers.size() > 0 else "Unseen"
	$Hud/Status.text = "Health %d    %s\n%s" % [health, seen, notice]
	queue_redraw()


func _draw() -> void:
	draw_set_transform(Vector2.ZERO, 0, Vector2.ONE * view.pixels_per_unit)
	if not is_door_open:
		draw_rect(DOOR.grow_individual(0, -0.8, 0, -0.8), Color.PERU)
	for watcher in watchers:
		draw_line(watcher, place, Color(1, 0.2, 0.2, 0.25), 0.5)
	for shot in _shots:
		draw_line(shot.from, shot.to, Color(1, 0.95, 0.5, shot.left / SHOT_SECONDS), 0.15)
	var way := place.direction_to(_helicopter)
	var wing := way.orthogonal() * 0.5
	var arrow := [place + way * 4, place + way * 3 + wing, place + way * 3 - wing]
	draw_colored_polygon(arrow, Color(1, 1, 1, 0.7))


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	if event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		var spot := view.global_to_world() * get_canvas_transform().affine_inverse()
		explainer.select_near(spot * event.position, 3, ["stalker"])
	elif event is InputEventKey:
		match event.physical_keycode:
			KEY_E:
				if place.distance_to(DOOR.get_center()) < DOOR_REACH:
					world.sim.set_var("door_open", not is_door_open)
			KEY_F5:
				if world.save_game(SAVE):
					notice = "Saved."
			KEY_F9:
				if world.load_game(SAVE):
					notice = "Loaded."


func _on_loaded() -> void:
	_helicopter = Vector2(world.sim.read("helicopter", "x")[0], world.sim.read("helicopter", "y")[0])
	_read_world()


func _on_ticked(_tick: int) -> void:
	_read_world()
	var way := Vector2.ZERO
	for direction: Vector2 in MOVES:
		if MOVES[direction].any(Input.is_physical_key_pressed):
			way += direction
	if way != Vector2.ZERO:
		var stride := way.normalized() * SPEED / world.ticks_per_second
		world.sim.slide("player", PLAYER, stride.x, stride.y)
		world.sim.set_value("player", PLAYER, "heading", way.angle())


func _on_emitted(event: Dictionary) -> void:
	match event.name:
		"shot":
			var from := Vector2(event.x, event.y)
			_shots.append({from = from, to = Vector2(event.other_x, event.other_y), left = SHOT_SECONDS})
			shots_at_player += int(event.other_kind == "player")
		"down":
			notice = "You were shot down. Try again."
		"escaped":
			notice = "You got away! Try again."


func _on_failed(message: String) -> void:
	notice = message


func _read_world() -> void:
	var sim := world.sim
	health = sim.get_value("player", PLAYER, "health")
	if is_door_open != (sim.get_var("door_open") != 0):
		is_door_open = not is_door_open
		view.redraw_ground()
	watchers.clear()
	var foes: Array = sim.read("stalker", "foe.player")
	var xs: PackedFloat32Array = sim.read("stalker", "x")
	var ys: PackedFloat32Array = sim.read("stalker", "y")
	for row in foes.size():
		if foes[row] == PLAYER:
			watchers.append(Vector2(xs[row], ys[row]))


func _drawn_place(kind: String) -> Vector2:
	var sim := world.sim
	return Vector2(sim.read_frame(kind, "x", world.blend)[0], sim.read_frame(kind, "y", world.blend)[0])
