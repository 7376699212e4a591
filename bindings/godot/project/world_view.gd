# Draws any scenario: its ground, and a MultiMesh for each kind, in the world's own units.
extends Node2D

# By DROVES_SHAPE_: the number of corners, how far out they are, and the angle of the first.
const OUTLINES = [[16, 0.5, 0.0], [4, 0.7071, PI / 4], [3, 0.5, 0.0], [4, 0.5, 0.0]]
const FLOATS_EACH = 12

var bounds := Rect2()
var ground := ImageTexture.new()
var herds := {}


# Later kinds are drawn over earlier ones.
func set_up(sim, kinds: Array) -> void:
	var world = sim.get_world()
	bounds = Rect2(0, 0, world.width, world.height)
	ground.create_from_image(_ground_image(sim.get_terrain(), world), 0)
	herds.clear()
	for kind in kinds:
		var herd := MultiMesh.new()
		herd.transform_format = MultiMesh.TRANSFORM_2D
		herd.color_format = MultiMesh.COLOR_FLOAT
		herd.mesh = _mesh_of(OUTLINES[sim.get_shape(kind)])
		herds[kind] = herd
	# Godot does not look inside a MultiMesh to see whether it is on the screen.
	VisualServer.canvas_item_set_custom_rect(get_canvas_item(), true, bounds)


func show_agents(sim) -> void:
	for kind in herds:
		var looks: PoolRealArray = sim.read_looks(kind)
		herds[kind].instance_count = looks.size() / FLOATS_EACH
		if looks.size() > 0:
			herds[kind].set_as_bulk_array(looks)
	var window := get_viewport_rect().size
	scale = Vector2.ONE * min(window.x / bounds.size.x, window.y / bounds.size.y)
	position = (window - scale * bounds.size) / 2
	update()


func _draw() -> void:
	draw_texture_rect(ground, bounds, false)
	for herd in herds.values():
		if herd.instance_count > 0:
			draw_multimesh(herd, null)


func _ground_image(terrain: Dictionary, world: Dictionary) -> Image:
	var image := Image.new()
	if terrain.columns > 0:
		image.create_from_data(terrain.columns, terrain.rows, false, Image.FORMAT_RGB8, terrain.colors)
	else:
		image.create_from_data(1, 1, false, Image.FORMAT_RGB8, PoolByteArray(Array(world.ground)))
	return image


func _mesh_of(outline: Array) -> Mesh:
	var corners := PoolVector2Array()
	for i in outline[0]:
		corners.append(Vector2(outline[1], 0).rotated(outline[2] + TAU * i / outline[0]))
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = corners
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLE_FAN, arrays)
	return mesh
