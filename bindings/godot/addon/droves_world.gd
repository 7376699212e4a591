@tool
class_name DrovesWorld
extends Node
## Runs a scenario on a worker thread, at a fixed rate, and turns its events into signals.
##
## Inputs, such as [code]sim.move[/code], may be given at any time. Read [member sim] in a handler
## of one of these signals, or after [method finish_step].

## A scenario or a saved game has been loaded, or the scenario has been updated.
signal loaded
## A step is complete, and its events have been sent.
signal ticked(tick: int)
## The world has been carried over to another version of its scenario.
signal updated(report: String)
signal failed(message: String)
## Each event is a dictionary, as [code]Droves.take_events[/code] gives.
signal agent_born(event: Dictionary)
signal agent_died(event: Dictionary)
signal action_began(event: Dictionary)
signal action_ended(event: Dictionary)
signal emitted(event: Dictionary)

const _PARAMS := "params/"
const _SECONDS_BETWEEN_FILE_CHECKS := 0.5
## When ticks take longer than they should, the world slows down.
const _MOST_SECONDS_OWED := 0.25

## A file, or the name of a built-in scenario.
@export_file("*.toml") var scenario := "":
	set(value):
		scenario = value
		if Engine.is_editor_hint():
			_defaults.clear()
			notify_property_list_changed()
@export var world_seed := 1
@export_range(0, 240, 1, "or_greater") var ticks_per_second := 20.0
## 0 is one for each core.
@export_range(0, 64) var threads := 1
## The events that become signals, for every kind. [code]sim.watch[/code] chooses by kind.
@export_flags("Born", "Died", "Action began", "Action ended", "Emitted")
var events := Droves.BORN | Droves.DIED | Droves.EMITTED
## In a game that the editor runs, a scenario that is saved takes effect at once.
@export var hot_reload := true
## Those that differ from the scenario's own. The inspector shows them all.
@export_storage var params := {}

var sim := Droves.new()
var is_loaded := false
## How far it is from the last step to the next, from 0 to 1. Views draw with this.
var blend := 1.0

var _defaults := {}
var _file_times := {}
var _ticks_owed := 0.0
var _is_stepping := false
var _seconds_since_file_check := 0.0


func _ready() -> void:
	if not Engine.is_editor_hint() and scenario != "":
		# Deferred, so that the rest of the scene is ready for the signal.
		start.call_deferred()


func _process(delta: float) -> void:
	if not is_loaded:
		return
	_reload_if_edited(delta)
	var most := maxf(1, ticks_per_second * _MOST_SECONDS_OWED)
	_ticks_owed = minf(_ticks_owed + delta * ticks_per_second, most)
	var ticks := int(_ticks_owed)
	if ticks > 0 and sim.poll():
		finish_step()
		_is_stepping = _check(sim.step_async(ticks))
		_ticks_owed -= ticks
	blend = 1.0 if ticks > 1 else minf(_ticks_owed, 1)


## Begins the scenario afresh.
func start() -> bool:
	finish_step()
	sim.set_option(Droves.OPTION_THREADS, threads)
	if not _check(sim.load_scenario(scenario, world_seed, params)):
		return false
	sim.watch(null, events)
	_announce_load()
	return true


## Waits for the step that is under way, if any, and sends its signals. [member sim] can then be
## read until the next frame.
func finish_step() -> void:
	if not _is_stepping:
		return
	_is_stepping = false
	_check(sim.wait())
	_send_events()
	ticked.emit(sim.get_world().tick)


## An earlier file of that name outlives a failure.
func save_game(path: String) -> bool:
	finish_step()
	var bytes: Variant = sim.save()
	if not _check(bytes):
		return false
	var file := FileAccess.open(path + ".new", FileAccess.WRITE)
	var is_written := file != null and file.store_buffer(bytes)
	if file != null:
		file.flush()
		is_written = is_written and file.get_length() == bytes.size()
		file.close()
	if not is_written or DirAccess.rename_absolute(path + ".new", path) != OK:
		return _fail("cannot write '%s'" % path)
	return true


## A game that was saved under an older [member scenario] is updated to this one. If that fails, it
## goes on under its own.
func load_game(path: String) -> bool:
	finish_step()
	if not FileAccess.file_exists(path):
		return _fail("there is no saved game '%s'" % path)
	_send_events()
	if not _check(sim.restore(FileAccess.get_file_as_bytes(path))):
		return false
	if not is_loaded:
		sim.watch(null, events)
	var report: Variant = sim.update(scenario)
	_announce_load()
	return _announce_update(report)


## Carries the running world over to [member scenario] as it is now.
func update_scenario() -> bool:
	finish_step()
	_send_events()
	var report: Variant = sim.update(scenario)
	_note_file_times()
	if report != null:
		_announce_load()
	return _announce_update(report)


## Builds a wall under each of the layer's cells that has a collision shape, and removes the rest.
## [param to_world] takes Godot's global coordinates to the scenario's, as
## [method DrovesView2D.global_to_world] does. The terrain's [code]blocked[/code] must read a var of
## a grid whose cells are the terrain's tiles.
func set_walls(layer: TileMapLayer, to_world: Transform2D) -> bool:
	finish_step()
	var world: Dictionary = sim.get_world()
	var terrain: Dictionary = sim.get_terrain()
	if terrain.columns == 0:
		return _fail("walls need a scenario with a [terrain]")
	var tile := Vector2(world.width / terrain.columns, world.height / terrain.rows)
	var to_layer := (to_world * layer.global_transform).affine_inverse()
	var blocked: PackedByteArray = sim.get_blocked()
	for i in blocked.size():
		var middle := (Vector2(i % terrain.columns, i / terrain.columns) + Vector2(0.5, 0.5)) * tile
		var is_wall := _collides(layer, layer.local_to_map(to_layer * middle))
		if is_wall != (blocked[i] != 0) and not _check(sim.set_blocked(middle.x, middle.y, is_wall)):
			return false
	return true


func _collides(layer: TileMapLayer, cell: Vector2i) -> bool:
	var data := layer.get_cell_tile_data(cell)
	for physics_layer in layer.tile_set.get_physics_layers_count() if data != null else 0:
		if data.get_collision_polygons_count(physics_layer) > 0:
			return true
	return false


func _send_events() -> void:
	if not is_loaded:
		return
	var signals := {
		Droves.BORN: agent_born, Droves.DIED: agent_died, Droves.ACTION_BEGAN: action_began,
		Droves.ACTION_ENDED: action_ended, Droves.EMITTED: emitted
	}
	# A dictionary costs far more than its event, so none is made for a signal with no listener.
	var heard := 0
	for type: int in signals:
		if signals[type].has_connections():
			heard |= type
	for event: Dictionary in sim.take_events(heard):
		signals[event.type].emit(event)
	for warning: String in sim.take_warnings().split("\n", false):
		push_warning(warning)


func _announce_load() -> void:
	is_loaded = true
	_note_file_times()
	loaded.emit()


func _announce_update(report: Variant) -> bool:
	if report != null:
		updated.emit(report)
	return _check(report)


func _note_file_times() -> void:
	for file: String in _file_times.keys() + sim.get_files():
		_file_times[file] = FileAccess.get_modified_time(file) if FileAccess.file_exists(file) else 0


func _reload_if_edited(delta: float) -> void:
	_seconds_since_file_check += delta
	if _seconds_since_file_check < _SECONDS_BETWEEN_FILE_CHECKS:
		return
	_seconds_since_file_check = 0
	if not hot_reload or not OS.has_feature("editor"):
		return
	for file: String in _file_times:
		if FileAccess.file_exists(file) and FileAccess.get_modified_time(file) != _file_times[file]:
			update_scenario()
			return


# A method of the simulation that fails returns null.
func _check(result: Variant) -> bool:
	return result != null or _fail(sim.get_error())


func _fail(message: String) -> bool:
	if failed.has_connections():
		failed.emit(message)
	else:
		push_error(message)
	return false


func _param_defaults() -> Dictionary:
	if _defaults.is_empty() and scenario != "":
		var probe := Droves.new()
		if probe.load_scenario(scenario):
			for param: String in probe.get_params():
				_defaults[param] = probe.get_param(param)
	return _defaults


func _get_property_list() -> Array[Dictionary]:
	var all: Array[Dictionary] = []
	for param: String in _param_defaults():
		all.append({
			name = _PARAMS + param, type = TYPE_FLOAT, usage = PROPERTY_USAGE_EDITOR,
			hint = PROPERTY_HINT_RANGE, hint_string = "0,1,0.000001,or_greater,or_less,hide_slider"
		})
	return all


func _get(property: StringName) -> Variant:
	if not property.begins_with(_PARAMS):
		return null
	return params.get(property.trim_prefix(_PARAMS), _property_get_revert(property))


func _set(property: StringName, value: Variant) -> bool:
	if not property.begins_with(_PARAMS):
		return false
	var param := property.trim_prefix(_PARAMS)
	params = params.duplicate()
	if value == _property_get_revert(property):
		params.erase(param)
	else:
		params[param] = value
	if is_loaded:
		_check(sim.set_param(param, value))
	return true


func _property_can_revert(property: StringName) -> bool:
	return property.begins_with(_PARAMS)


func _property_get_revert(property: StringName) -> Variant:
	return _param_defaults().get(property.trim_prefix(_PARAMS))
