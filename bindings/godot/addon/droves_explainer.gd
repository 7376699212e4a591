class_name DrovesExplainer
extends PanelContainer
## Shows why the selected agent does what it does, as [code]droves explain[/code] would.

@export var world: DrovesWorld
## An explanation costs about as much as a tick.
@export var seconds_between_updates := 0.25

var kind := ""
var id := -1

var _text := RichTextLabel.new()
var _shown_at := 0


func _ready() -> void:
	var font := SystemFont.new()
	font.font_names = ["Consolas", "Menlo", "DejaVu Sans Mono", "monospace"]
	_text.add_theme_font_override("normal_font", font)
	_text.add_theme_font_size_override("normal_font_size", 12)
	var margins := StyleBoxEmpty.new()
	margins.set_content_margin_all(10)
	_text.add_theme_stylebox_override("normal", margins)
	add_child(_text, false, INTERNAL_MODE_FRONT)
	world.ticked.connect(_on_ticked)
	world.loaded.connect(select.bind("", -1))
	hide()


## An id of -1 hides the panel.
func select(agent_kind: String, agent_id: int) -> void:
	kind = agent_kind
	id = agent_id
	visible = id >= 0
	if visible:
		world.finish_step()
		_refresh()


## Selects the nearest agent of these kinds that is within the radius, or nobody.
func select_near(place: Vector2, radius: float, kinds: PackedStringArray) -> void:
	world.finish_step()
	var nearest := ["", -1]
	for each in kinds:
		for other: int in world.sim.find_in_circle(each, place.x, place.y, radius):
			var distance := place.distance_to(_position_of(each, other))
			if distance <= radius:
				radius = distance
				nearest = [each, other]
	select(nearest[0], nearest[1])


func get_text() -> String:
	return _text.text


func _position_of(agent_kind: String, agent_id: int) -> Vector2:
	var sim := world.sim
	return Vector2(sim.get_value(agent_kind, agent_id, "x"), sim.get_value(agent_kind, agent_id, "y"))


func _on_ticked(_tick: int) -> void:
	if visible and Time.get_ticks_msec() - _shown_at >= 1000 * seconds_between_updates:
		_refresh()


func _refresh() -> void:
	var explanation: Variant = world.sim.explain(kind, id)
	_text.text = explanation if explanation != null else world.sim.get_error()
	_shown_at = Time.get_ticks_msec()
