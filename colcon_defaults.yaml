# For `colcon build` in this folder: its search stops at the outer package.xml.
build: &both
  base-paths: [., nicol_interfaces]
list: *both
