class_name DrovesDrawing
## What [DrovesView2D] and [DrovesView3D] share.

const WALL_SHADE := 0.55


## The terrain's colours, with its walls darkened.
static func ground_texture(sim: Droves) -> ImageTexture:
	var terrain: Dictionary = sim.get_terrain()
	if terrain.columns == 0:
		var color := PackedByteArray(Array(sim.get_world().ground))
		return ImageTexture.create_from_image(
			Image.create_from_data(1, 1, false, Image.FORMAT_RGB8, color)
		)
	var image := Image.create_from_data(
		terrain.columns, terrain.rows, false, Image.FORMAT_RGB8, terrain.colors
	)
	var blocked: PackedByteArray = sim.get_blocked()
	var tile := blocked.find(1)
	while tile >= 0:
		var at := Vector2i(tile % terrain.columns, tile / terrain.columns)
		image.set_pixelv(at, image.get_pixelv(at).darkened(WALL_SHADE))
		tile = blocked.find(1, tile + 1)
	return ImageTexture.create_from_image(image)


## Has the simulation keep a frame of each kind that is to be drawn, and returns those kinds.
static func keep_frames(sim: Droves, wanted: PackedStringArray) -> PackedStringArray:
	var kinds := PackedStringArray()
	for kind: String in wanted if not wanted.is_empty() else _from_the_bottom(sim):
		if sim.keep_frame(kind):
			kinds.append(kind)
		else:
			push_warning(sim.get_error())
	return kinds


## Every kind. Those that have actions come last, and otherwise larger ones come first.
static func _from_the_bottom(sim: Droves) -> PackedStringArray:
	var ranked := []
	for kind: String in sim.get_kinds():
		var largest: float = ([0.0] + Array(sim.read(kind, "look.size"))).max()
		ranked.append([mini(sim.get_actions(kind).size(), 1), -largest, kind])
	ranked.sort()
	return ranked.map(func(each): return each[-1])


## With fixed bounds, Godot need not work them out from every instance on every frame.
static func new_multimesh(format: MultiMesh.TransformFormat, mesh: Mesh, bounds: AABB) -> MultiMesh:
	var multimesh := MultiMesh.new()
	multimesh.transform_format = format
	multimesh.use_colors = true
	multimesh.mesh = mesh
	multimesh.custom_aabb = bounds
	return multimesh


static func fill(multimesh: MultiMesh, looks: PackedFloat32Array) -> void:
	var count := looks.size() / (12 if multimesh.transform_format == MultiMesh.TRANSFORM_2D else 16)
	if multimesh.instance_count != count:
		multimesh.instance_count = count
	if count > 0:
		multimesh.buffer = looks
