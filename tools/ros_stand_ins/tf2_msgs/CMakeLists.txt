cmake_minimum_required(VERSION 3.12)
project(tf2_msgs)
set(needs geometry_msgs)
include(../interfaces.cmake)
