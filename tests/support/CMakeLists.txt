find_package(nlohmann_json REQUIRED)
cw_test_suite(LIBRARIES nlohmann_json::nlohmann_json)
