cmake_minimum_required(VERSION 3.21)
project(nicol_interfaces)

find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  "action/Converse.action"
  "action/Listen.action"
  "action/NewConversation.action"
  "action/Picture.action"
  "action/Step.action"
  "msg/Audio.msg"
  "msg/BodyState.msg"
  "msg/Gesture.msg"
  "msg/NodeState.msg"
  "msg/Session.msg"
  "msg/Shape.msg"
  "msg/Skill.msg"
  "msg/SkillParameter.msg"
  "msg/SkillSet.msg"
  "msg/TableObject.msg"
  "msg/TableObjects.msg"
  "msg/User.msg"
  "msg/View.msg"
  "srv/EditScene.srv"
  "srv/GetCloseUp.srv"
  "srv/GetRequests.srv"
  "srv/SetScene.srv"
  DEPENDENCIES geometry_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
