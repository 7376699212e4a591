# Runs `frontier` on a worker thread, draws it, and lets the player raid a camp with a click.
extends Node

const Droves = preload("res://droves.gdns")
const DIED = 2
const ON_TOP = ["house", "camp", "settler"]
const REACH = 12.0

export var ticks_per_frame := 1

var sim = Droves.new()
var raids := []  # Places that were clicked while the worker had the world.
var deaths := {}  # By cause.


func _ready() -> void:
	if not _check(sim.load_scenario("frontier", 1)):
		return
	sim.watch("settler", DIED)
	var kinds := []
	for kind in sim.get_kinds():
		if not kind in ON_TOP:
			kinds.append(kind)
	$View.set_up(sim, kinds + ON_TOP)


func _process(_delta: float) -> void:
	# A slow tick costs the game no frame: the last picture stays up.
	if not sim.poll() or not _check(sim.wait()):
		return
	for death in sim.take_events():
		deaths[death.name] = deaths.get(death.name, 0) + 1
	while raids:
		_raid(raids.pop_front())
	$View.show_agents(sim)
	$Status.text = _status()
	sim.step_async(ticks_per_frame)


func _unhandled_input(event: InputEvent) -> void:
	if not event is InputEventMouseButton or not event.pressed:
		return
	match event.button_index:
		BUTTON_LEFT:
			raids.append($View.to_local(event.position))
		BUTTON_WHEEL_UP:
			ticks_per_frame = int(min(2 * ticks_per_frame, 256))
		BUTTON_WHEEL_DOWN:
			ticks_per_frame = int(max(ticks_per_frame / 2, 1))


func _raid(place: Vector2) -> void:
	for camp in sim.find_in_circle("camp", place.x, place.y, REACH):
		sim.set_value("camp", camp, "raid", 0.5)


func _status() -> String:
	var text := "Day %d: %d settlers in %d camps\n" % [
		sim.get_world().day, sim.count("settler"), sim.count("camp")
	]
	for cause in deaths:
		text += "Died of %s: %d\n" % [cause, deaths[cause]]
	return text + "Click a camp to raid it. The wheel sets the speed."


# A method that fails returns null.
func _check(result) -> bool:
	if result == null:
		$Status.text = sim.get_error()
		set_process(false)
	return result != null
