class_name DrovesView3D
extends Node3D
## Draws a [DrovesWorld] on level ground, with a MultiMesh for each kind. The scenario's y is z here,
## and one of its units is one of this node's.

@export var world: DrovesWorld
## If it is empty, all are drawn.
@export var kinds := PackedStringArray()
## By kind, in place of its shape. A mesh is scaled by the agent's size, and turned so that its +x
## points along the heading. The agent's colour is its vertex colour.
@export var meshes: Dictionary[String, Mesh] = {}
@export var draws_ground := true

var multimeshes: Dictionary[String, MultiMesh] = {}

var _ground := MeshInstance3D.new()
var _layers := Node3D.new()


func _ready() -> void:
	process_priority = world.process_priority + 1
	add_child(_ground, false, INTERNAL_MODE_FRONT)
	add_child(_layers, false, INTERNAL_MODE_FRONT)
	world.loaded.connect(_set_up)
	if world.is_loaded:
		_set_up()


func _process(_delta: float) -> void:
	for kind in multimeshes:
		var turns: Variant = true if kind in meshes else null
		DrovesDrawing.fill(multimeshes[kind], world.sim.read_looks_3d(kind, world.blend, turns))


## Call it after a wall or a door has changed.
func redraw_ground() -> void:
	if not draws_ground:
		return
	world.finish_step()
	var size: Dictionary = world.sim.get_world()
	var material := StandardMaterial3D.new()
	material.albedo_texture = DrovesDrawing.ground_texture(world.sim)
	material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
	var plane := PlaneMesh.new()
	plane.size = Vector2(size.width, size.height)
	plane.center_offset = Vector3(size.width, 0, size.height) / 2
	plane.material = material
	_ground.mesh = plane


func _set_up() -> void:
	world.finish_step()
	redraw_ground()
	for old in _layers.get_children():
		old.free()
	multimeshes.clear()
	var size: Dictionary = world.sim.get_world()
	var bounds := AABB(Vector3.ZERO, Vector3(size.width, 0, size.height)).grow(16)
	for kind in DrovesDrawing.keep_frames(world.sim, kinds):
		var mesh: Mesh = meshes[kind] if kind in meshes else _mesh_of(world.sim.get_shape(kind))
		var layer := MultiMeshInstance3D.new()
		layer.multimesh = DrovesDrawing.new_multimesh(MultiMesh.TRANSFORM_3D, mesh, bounds)
		multimeshes[kind] = layer.multimesh
		_layers.add_child(layer)


# A square, as the cell of a grid is, lies flat. The other shapes stand on the ground.
func _mesh_of(shape: int) -> Mesh:
	var solid: PrimitiveMesh
	var placing := Transform3D(Basis(), Vector3(0, 0.5, 0))
	match shape:
		Droves.SHAPE_SQUARE:
			solid = BoxMesh.new()
			placing = Transform3D(Basis.from_scale(Vector3(1, 0.04, 1)))
		Droves.SHAPE_TRIANGLE:
			solid = PrismMesh.new()
			placing.basis = Basis(Vector3.FORWARD * 0.8, Vector3.RIGHT, Vector3.DOWN * 0.5)
			placing.origin.y = 0.25
		_:
			solid = SphereMesh.new()
			solid.radial_segments = 4 if shape == Droves.SHAPE_DIAMOND else 10
			solid.rings = 1 if shape == Droves.SHAPE_DIAMOND else 4
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	var surface := SurfaceTool.new()
	surface.append_from(solid, 0, placing)
	surface.set_material(material)
	return surface.commit()
