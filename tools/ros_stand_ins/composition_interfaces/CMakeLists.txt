cmake_minimum_required(VERSION 3.12)
project(composition_interfaces)
set(needs rcl_interfaces)
include(../interfaces.cmake)
