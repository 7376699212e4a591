@tool
extends EditorPlugin
## Godot exports only what it knows as resources. This adds the scenarios.

var _exporter := ScenarioExporter.new()


func _enter_tree() -> void:
	add_export_plugin(_exporter)


func _exit_tree() -> void:
	remove_export_plugin(_exporter)


class ScenarioExporter:
	extends EditorExportPlugin

	func _get_name() -> String:
		return "Droves"

	func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
		var files := {}
		_gather("res://", Droves.new(), files)
		for file: String in files:
			add_file(file, FileAccess.get_file_as_bytes(file), false)

	# A file that does not load may be only a part of a scenario, or no scenario at all.
	func _gather(folder: String, sim: Droves, files: Dictionary) -> void:
		for file in DirAccess.get_files_at(folder):
			if file.get_extension() == "toml" and sim.load_scenario(folder.path_join(file)):
				for path: String in sim.get_files():
					files[path] = true
		for child in DirAccess.get_directories_at(folder):
			if not child.begins_with("."):
				_gather(folder.path_join(child), sim, files)
