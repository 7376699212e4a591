class_name DrovesView2D
extends Node2D
## Draws a [DrovesWorld] from above: its ground, and a MultiMesh for each kind.

# By shape: the number of corners, how far out they are, and the angle of the first.
const _OUTLINES := [[16, 0.5, 0.0], [4, 0.7071, PI / 4], [3, 0.5, 0.0], [4, 0.5, 0.0]]

@export var world: DrovesWorld
@export var pixels_per_unit := 16.0
## Later ones are drawn over earlier ones. If it is empty, all are drawn.
@export var kinds := PackedStringArray()
## By kind, in place of its shape. A texture takes the agent's colour.
@export var textures: Dictionary[String, Texture2D] = {}
## The kinds that turn with their heading, as triangles do. Their textures point to the right.
@export var turning := PackedStringArray()
@export var draws_ground := true

var multimeshes: Dictionary[String, MultiMesh] = {}

var _board := Node2D.new()
var _ground := Sprite2D.new()


func _ready() -> void:
	process_priority = world.process_priority + 1
	_ground.centered = false
	_ground.texture_filter = TEXTURE_FILTER_NEAREST
	add_child(_board, false, INTERNAL_MODE_FRONT)
	_board.add_child(_ground)
	world.loaded.connect(_set_up)
	if world.is_loaded:
		_set_up()


func _process(_delta: float) -> void:
	_board.scale = Vector2.ONE * pixels_per_unit
	for kind in multimeshes:
		var turns: Variant = true if kind in turning else null
		DrovesDrawing.fill(multimeshes[kind], world.sim.read_looks(kind, world.blend, turns))


## From Godot's global coordinates to the scenario's.
func global_to_world() -> Transform2D:
	return global_transform.scaled_local(Vector2.ONE * pixels_per_unit).affine_inverse()


## Call it after a wall or a door has changed.
func redraw_ground() -> void:
	if not draws_ground:
		return
	world.finish_step()
	var size: Dictionary = world.sim.get_world()
	_ground.texture = DrovesDrawing.ground_texture(world.sim)
	_ground.scale = Vector2(size.width, size.height) / _ground.texture.get_size()


func _set_up() -> void:
	world.finish_step()
	redraw_ground()
	for old in _board.get_children().slice(1):
		old.free()
	multimeshes.clear()
	var size: Dictionary = world.sim.get_world()
	var bounds := AABB(Vector3.ZERO, Vector3(size.width, size.height, 0)).grow(16)
	for kind in DrovesDrawing.keep_frames(world.sim, kinds):
		var layer := MultiMeshInstance2D.new()
		layer.texture = textures.get(kind)
		var shape: int = Droves.SHAPE_SQUARE if layer.texture else world.sim.get_shape(kind)
		layer.multimesh = DrovesDrawing.new_multimesh(MultiMesh.TRANSFORM_2D, _mesh_of(shape), bounds)
		multimeshes[kind] = layer.multimesh
		_board.add_child(layer)


func _mesh_of(shape: int) -> Mesh:
	var outline: Array = _OUTLINES[shape]
	var corners := PackedVector2Array()
	for i: int in outline[0]:
		corners.append(Vector2(outline[1], 0).rotated(outline[2] + TAU * i / outline[0]))
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = corners
	arrays[Mesh.ARRAY_TEX_UV] = Transform2D(0, Vector2(0.5, 0.5)) * corners
	arrays[Mesh.ARRAY_INDEX] = Geometry2D.triangulate_polygon(corners)
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh
